//! Turns an Argo CD ApplicationSet into its Applications.

mod application;
mod budget;
mod combine;
mod generator;
mod git;
mod go_template;
mod json;
mod names;
mod selector;
mod supplied;
mod template;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use budget::MAX_APPLICATIONS;
use generator::Generators;

/// The repositories that git generators read. Paths are relative to a repository's root, with `/`.
pub trait Repository {
    fn is_available(&self, url: &str) -> bool;
    /// Every folder, at any depth.
    fn folders(&self, url: &str) -> Vec<String>;
    /// Every file, at any depth.
    fn files(&self, url: &str) -> Vec<String>;
    fn read_yaml(&self, url: &str, path: &str) -> Result<Value, String>;
    /// Gives null for empty text.
    fn parse_yaml(&self, text: &str) -> Result<Value, String>;
}

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Expansion {
    pub generated: Vec<Generated>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Generated {
    /// A whole Application, in the set's namespace.
    pub application: Value,
    /// Where its parameters are written, in the generators' order.
    pub parameters: Vec<Origin>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// A JSON Pointer into the set: a list's element, or its `elementsYaml`.
    Element(String),
    File {
        url: String,
        path: String,
    },
}

/// A generator that gave none of its Applications, or not all of them.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    /// A JSON Pointer into the set.
    pub pointer: String,
    pub reason: String,
}

impl Skipped {
    fn new(pointer: &str, reason: impl Into<String>) -> Self {
        Self { pointer: pointer.to_owned(), reason: reason.into() }
    }
}

/// Runs the set's generators and fills in its template.
///
/// `supplied` holds the elements of generators that need a server, by the generator's key, such as `clusters`.
pub fn expand(
    set: &Value,
    repository: &dyn Repository,
    supplied: &BTreeMap<String, Vec<Value>>,
) -> Expansion {
    let generators = Generators::new(set, repository, supplied);
    let mut expansion = Expansion::default();
    let mut names = BTreeSet::new();
    let mut reported = BTreeSet::new();
    let mut skip = |skipped: Skipped| {
        if reported.insert(skipped.clone()) {
            expansion.skipped.push(skipped);
        }
    };
    let listed = json::items(&set["spec"]["generators"]);
    if listed.is_empty() {
        skip(Skipped::new("/spec", "it has no generators"));
    }
    for (index, generator) in listed.iter().enumerate() {
        let pointer = format!("/spec/generators/{index}");
        let elements = generators.run(generator, &pointer, 0).unwrap_or_else(|skipped| {
            skip(skipped);
            Vec::new()
        });
        if names.len() + elements.len() > MAX_APPLICATIONS {
            skip(Skipped::new(&pointer, budget::too_many()));
            continue;
        }
        for element in elements {
            let built = application::build(set, generator, &element.parameters, &generators.templates);
            match built {
                Ok((name, application)) if names.insert(name.clone()) => {
                    expansion.generated.push(Generated { application, parameters: element.origins });
                }
                Ok((name, _)) => {
                    skip(Skipped::new(&pointer, format!("more than one Application is named `{name}`")));
                }
                Err(reason) => skip(Skipped::new(&pointer, reason)),
            }
        }
    }
    expansion
}
