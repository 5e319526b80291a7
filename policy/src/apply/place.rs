//! A position in an object: its path, its schema, and the managers that own it.

use std::fmt::Write;

use serde_json::Value;

use super::field_set::{FieldSet, field_step};
use super::managers::Manager;
use crate::model::escape_key;
use crate::schema::{ListType, Schema};

#[derive(Clone)]
pub(crate) struct Place<'a> {
    pub pointer: String,
    /// The path for people, such as `spec.containers[name=app].image`.
    pub name: String,
    pub schema: Schema<'a>,
    /// The managers that own any of it, each with its fields from here down.
    claims: Vec<(&'a str, &'a FieldSet)>,
    /// Whether it lies inside a value that is owned whole.
    is_in_atom: bool,
}

impl<'a> Place<'a> {
    pub fn root(schema: Schema<'a>, managers: &'a [Manager]) -> Self {
        let claims = managers.iter().map(|manager| (manager.name.as_str(), &manager.fields)).collect();
        Self { pointer: String::new(), name: String::new(), schema, claims, is_in_atom: false }
    }

    /// The field `key` of `map`, which is the value here.
    pub fn field(&self, map: &Value, key: &str) -> Self {
        let is_word = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let name = match self.name.as_str() {
            outer if !is_word => format!("{outer}[{}]", Value::from(key)),
            "" => key.to_owned(),
            outer => format!("{outer}.{key}"),
        };
        self.descend(map, &field_step(key), &escape_key(key), name, self.schema.field(key))
    }

    /// The item at `index` of `list`, which is the value here. `step` is from `item_steps`.
    pub fn item(&self, list: &Value, index: usize, step: &str) -> Self {
        let mut name = format!("{}[", self.name);
        match self.schema.list_type() {
            ListType::Keyed(keys) => {
                for (key, value) in keys.iter().filter_map(|key| Some((key, list[index].get(key)?))) {
                    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                    let _ = write!(name, "{key}={text},");
                }
            }
            _ => name.push_str(&index.to_string()),
        }
        let name = format!("{}]", name.trim_end_matches(','));
        self.descend(list, step, &index.to_string(), name, self.schema.item())
    }

    /// The managers that own the value here or a part of it.
    pub fn owners(&self) -> Vec<String> {
        let mut names: Vec<_> = self.claims.iter().map(|(name, _)| (*name).to_owned()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn descend(&self, outer: &Value, step: &str, part: &str, name: String, schema: Schema<'a>) -> Self {
        let is_in_atom = self.is_in_atom || self.schema.is_atomic(outer);
        let claims = self.claims.iter().filter_map(|&(manager, fields)| {
            Some((manager, if is_in_atom { fields } else { fields.child(step)? }))
        });
        Self {
            pointer: format!("{}/{part}", self.pointer),
            name,
            schema,
            claims: claims.collect(),
            is_in_atom,
        }
    }
}
