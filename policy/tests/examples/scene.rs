//! A set of objects, built up by merging YAML into it. `scenes.yaml` describes the notation.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

/// Values to merge, by place, in order.
pub type Changes = IndexMap<String, Value>;

/// The content of `scenes.yaml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Library {
    api_versions: IndexMap<String, Vec<String>>,
    places: IndexMap<String, String>,
    scenes: IndexMap<String, Changes>,
}

pub struct Scene<'l> {
    library: &'l Library,
    /// By label.
    objects: IndexMap<String, Value>,
}

/// An example is taken as it is written, but a scene needs a way to take a field out.
#[derive(Clone, Copy, PartialEq)]
enum Null {
    Stays,
    Removes,
}

impl<'l> Scene<'l> {
    pub fn new(library: &'l Library) -> Self {
        Self { library, objects: IndexMap::new() }
    }

    pub fn add(&mut self, name: &str) -> Result<(), String> {
        self.change(self.library.scenes.get(name).ok_or(format!("there is no scene `{name}`"))?)
    }

    pub fn change(&mut self, changes: &Changes) -> Result<(), String> {
        for (place, value) in changes {
            match (place.strip_prefix("copy "), value.as_str()) {
                (Some(from), Some(to)) => *self.at(to)? = self.at(from)?.clone(),
                _ => merge(self.at(place)?, value, Null::Removes),
            }
        }
        self.objects.retain(|_, object| !object.is_null());
        Ok(())
    }

    /// Merges part of an example into `place`.
    pub fn write(&mut self, place: &str, part: &Value) -> Result<(), String> {
        merge(self.at(place)?, part, Null::Stays);
        Ok(())
    }

    /// Merges part of an example into the manifests of its kind and name, or else adds it as a new one.
    pub fn write_object(&mut self, part: &Value) {
        let name = |object: &Value| object["metadata"]["name"].as_str().map(str::to_owned);
        let is_meant = |object: &Value| {
            let actual = name(object).unwrap_or(DEFAULT_NAME.to_owned());
            object["kind"] == part["kind"] && name(part).is_none_or(|wanted| wanted == actual)
        };
        let mut is_new = true;
        for (_, object) in
            self.objects.iter_mut().filter(|(label, object)| !is_live(label) && is_meant(object))
        {
            merge(object, part, Null::Stays);
            is_new = false;
        }
        if is_new {
            self.objects.insert(self.objects.len().to_string(), part.clone());
        }
    }

    /// The manifests and the live objects.
    pub fn into_objects(self) -> Result<(Vec<Value>, Vec<Value>), String> {
        let (mut manifests, mut live) = (Vec::new(), Vec::new());
        for (label, object) in &self.objects {
            let kind = object["kind"].as_str().ok_or(format!("`{label}` is not an object of the scene"))?;
            let mut groups = self.library.api_versions.iter();
            let (api_version, _) = groups
                .find(|(_, kinds)| kinds.iter().any(|known| known == kind))
                .ok_or(format!("scenes.yaml has no API version for {kind}"))?;
            let mut whole =
                json!({"apiVersion": api_version, "metadata": {"name": DEFAULT_NAME, "namespace": "shop"}});
            merge(&mut whole, object, Null::Stays);
            if is_live(label) { &mut live } else { &mut manifests }.push(whole);
        }
        Ok((manifests, live))
    }

    /// The value at `place`, which is `null` if it is new.
    fn at(&mut self, place: &str) -> Result<&mut Value, String> {
        let path = self.expand(place);
        let mut keys = path.split('.');
        let object = self.objects.entry(keys.next().unwrap_or_default().to_owned()).or_default();
        keys.try_fold(object, |value, key| match key.parse::<usize>() {
            Ok(index) => value.get_mut(index).ok_or(format!("there is no `{path}`")),
            Err(_) => Ok(&mut value[key]),
        })
    }

    fn expand(&self, place: &str) -> String {
        let (first, rest) = place.split_at(place.find('.').unwrap_or(place.len()));
        self.library.places.get(first).map_or(place.to_owned(), |start| self.expand(start) + rest)
    }
}

const DEFAULT_NAME: &str = "checkout";

fn is_live(label: &str) -> bool {
    label.starts_with("live")
}

/// Maps are merged. A list is replaced, but each new item builds on the old one of the same name.
fn merge(old: &mut Value, new: &Value, null: Null) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, field) in new {
                if field.is_null() && null == Null::Removes {
                    old.remove(key);
                } else {
                    merge(old.entry(key).or_insert(Value::Null), field, null);
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            let build = |item: &Value| {
                let namesake = old.iter().find(|old| item["name"].is_string() && old["name"] == item["name"]);
                let mut built = namesake.cloned().unwrap_or_default();
                merge(&mut built, item, null);
                built
            };
            *old = new.iter().map(build).collect();
        }
        (old, new) => *old = new.clone(),
    }
}
