//! Runs one generator, of any kind, and filters its elements.

use std::collections::BTreeMap;

use serde_json::Value;

use super::budget::{self, MAX_APPLICATIONS};
use super::json::{self, Object};
use super::template::Templates;
use super::{Origin, Repository, Skipped, git, selector};

/// The parameters of one Application: nested for Go templates, otherwise flat and all strings.
pub(super) struct Element {
    pub(super) parameters: Object,
    pub(super) origins: Vec<Origin>,
}

pub(super) struct Generators<'a> {
    pub(super) templates: Templates<'a>,
    pub(super) supplied: &'a BTreeMap<String, Vec<Value>>,
    pub(super) listings: git::Listings,
}

impl<'a> Generators<'a> {
    pub(super) fn new(
        set: &Value,
        repository: &'a dyn Repository,
        supplied: &'a BTreeMap<String, Vec<Value>>,
    ) -> Self {
        Self { templates: Templates::new(&set["spec"], repository), supplied, listings: Default::default() }
    }

    /// `depth` counts the matrix and merge generators around this one.
    pub(super) fn run(
        &self,
        generator: &Value,
        pointer: &str,
        depth: usize,
    ) -> Result<Vec<Element>, Skipped> {
        let skip = |reason: String| Skipped::new(pointer, reason);
        self.templates.budget.spend_on(generator).map_err(skip)?;
        let mut kinds = json::entries(generator).filter(|(key, body)| *key != "selector" && !body.is_null());
        let (Some((kind, body)), None) = (kinds.next(), kinds.next()) else {
            return Err(skip("an entry of `generators` must hold exactly one generator".into()));
        };
        let inner = format!("{pointer}/{kind}");
        let elements = match kind.as_str() {
            "matrix" | "merge" if depth >= 2 => Err(skip("Argo CD nests matrix and merge only once".into())),
            "matrix" => self.matrix(body, &inner, depth + 1),
            "merge" => self.merge(body, &inner, depth + 1),
            "list" => self.list(body, &inner).map_err(skip),
            "git" => self.git(body).map_err(skip),
            "clusters" | "scmProvider" | "pullRequest" | "clusterDecisionResource" | "plugin" => {
                self.supplied(kind, body).map_err(skip)
            }
            _ => Err(skip(format!("`{kind}` is not a known generator"))),
        }?;
        let selected = self.select(elements, &generator["selector"]).map_err(skip)?;
        if selected.len() > MAX_APPLICATIONS { Err(skip(budget::too_many())) } else { Ok(selected) }
    }

    fn select(&self, elements: Vec<Element>, selector: &Value) -> Result<Vec<Element>, String> {
        if selector.is_null() {
            return Ok(elements);
        }
        let budget = &self.templates.budget;
        let mut selected = Vec::new();
        for element in elements {
            budget.spend_on(selector)?;
            if selector::matches(selector, &json::flatten(&element.parameters, budget)?)? {
                selected.push(element);
            }
        }
        Ok(selected)
    }

    fn list(&self, list: &Value, pointer: &str) -> Result<Vec<Element>, String> {
        let element = |item: &Value, at: String| {
            Ok::<_, String>(Element {
                parameters: self.parameters(item)?,
                origins: vec![Origin::Element(at)],
            })
        };
        let mut elements = Vec::new();
        for (index, item) in json::items(&list["elements"]).iter().enumerate() {
            if !self.templates.is_go() {
                require_strings(item)?;
            }
            elements.push(element(item, format!("{pointer}/elements/{index}"))?);
        }
        if let Some(text) = list["elementsYaml"].as_str() {
            let parsed = self.templates.repository.parse_yaml(text);
            let parsed = parsed.map_err(|error| format!("`elementsYaml` is not valid YAML: {error}"))?;
            if !parsed.is_array() && !parsed.is_null() {
                return Err("`elementsYaml` is not a list".into());
            }
            for item in json::items(&parsed) {
                elements.push(element(item, format!("{pointer}/elementsYaml"))?);
            }
        }
        Ok(elements)
    }

    /// A mapping as parameters, in the set's template style.
    pub(super) fn parameters(&self, item: &Value) -> Result<Object, String> {
        self.templates.budget.spend_on(item)?;
        match item {
            Value::Null => Ok(Object::new()),
            Value::Object(object) if self.templates.is_go() => Ok(object.clone()),
            Value::Object(object) => json::flatten(object, &self.templates.budget),
            _ => Err("an element is not a mapping".into()),
        }
    }

    /// Adds the generator's `values`, which may use the element's other parameters but not each other.
    pub(super) fn add_values(&self, body: &Value, parameters: &mut Object) -> Result<(), String> {
        if json::entries(&body["values"]).next().is_some() {
            let values = self.templates.scope(parameters).fill(&body["values"])?;
            parameters.extend(self.parameters(&serde_json::json!({"values": values}))?);
        }
        Ok(())
    }
}

fn require_strings(element: &Value) -> Result<(), String> {
    let own = json::entries(element).filter(|(key, _)| *key != "values");
    match own.chain(json::entries(&element["values"])).find(|(_, value)| !value.is_string()) {
        Some((key, _)) => Err(format!("Argo CD rejects `{key}`: without `goTemplate`, it must be a string")),
        None => Ok(()),
    }
}
