//! Fills parameters into every string of a value, in either template style.

use std::cell::OnceCell;

use serde_json::Value;

use super::Repository;
use super::budget::{self, Budget};
use super::go_template::{self, Engine};
use super::json::{self, Object};

pub(super) struct Templates<'a> {
    pub(super) budget: Budget,
    pub(super) repository: &'a dyn Repository,
    go: Option<Engine>,
    /// Whether a missing parameter is an error.
    strict: bool,
}

impl<'a> Templates<'a> {
    pub(super) fn new(spec: &Value, repository: &'a dyn Repository) -> Self {
        let budget = Budget::new();
        let go = (spec["goTemplate"] == true).then(|| Engine::new(&budget));
        let strict = json::items(&spec["goTemplateOptions"]).last().is_some_and(|o| o == "missingkey=error");
        Self { budget, repository, go, strict }
    }

    pub(super) fn is_go(&self) -> bool {
        self.go.is_some()
    }

    pub(super) fn scope(&'a self, parameters: &'a Object) -> Scope<'a> {
        Scope { templates: self, parameters, dot: OnceCell::new() }
    }
}

/// The templates, with one element's parameters.
pub(super) struct Scope<'a> {
    templates: &'a Templates<'a>,
    parameters: &'a Object,
    dot: OnceCell<gotmpl::Value>,
}

impl Scope<'_> {
    pub(super) fn text(&self, text: &str) -> Result<String, String> {
        self.render(text, self.templates.strict)
    }

    /// Keys are filled in too. A string stays a string, whatever it comes to hold.
    pub(super) fn fill(&self, value: &Value) -> Result<Value, String> {
        match value {
            Value::String(text) => self.text(text).map(Value::from),
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            _ => self.fill_entries(value, |_, value| self.fill(value)),
        }
    }

    /// Fills in a mapping's keys, and leaves each value to `fill`.
    pub(super) fn fill_entries(
        &self,
        value: &Value,
        fill: impl Fn(&str, &Value) -> Result<Value, String>,
    ) -> Result<Value, String> {
        match value {
            Value::Object(entries) => entries.iter().map(|(k, v)| Ok((self.text(k)?, fill(k, v)?))).collect(),
            _ => self.copy(value),
        }
    }

    /// Leaves a string as it is if it cannot be filled in yet. A real fault shows when it is filled in later.
    pub(super) fn fill_if_known(&self, value: &Value) -> Result<Value, String> {
        match value.as_str().map(|text| self.render(text, true)) {
            Some(Ok(text)) => Ok(text.into()),
            _ => self.copy(value),
        }
    }

    pub(super) fn copy(&self, value: &Value) -> Result<Value, String> {
        self.templates.budget.spend_on(value).map(|()| value.clone())
    }

    fn render(&self, text: &str, strict: bool) -> Result<String, String> {
        self.templates.budget.spend(text.len())?;
        match &self.templates.go {
            _ if !text.contains("{{") => Ok(text.to_owned()),
            Some(engine) => {
                let dot = self.dot.get_or_init(|| go_template::from_object(self.parameters));
                engine.render(text, dot, strict, self.templates.repository)
            }
            None => self.replace_tags(text),
        }
    }

    /// The older style: `{{name}}` is a parameter, and a tag that names none stays.
    fn replace_tags(&self, mut rest: &str) -> Result<String, String> {
        let mut output = String::new();
        while let Some((before, open)) = rest.split_once("{{")
            && let Some((tag, after)) = open.split_once("}}")
        {
            let written = &rest[before.len()..rest.len() - after.len()];
            let value = self.parameters.get(tag.trim()).and_then(Value::as_str).unwrap_or(written);
            budget::fits(output.len() + value.len())?;
            self.templates.budget.spend(value.len())?;
            output.extend([before, value]);
            rest = after;
        }
        Ok(output + rest)
    }
}
