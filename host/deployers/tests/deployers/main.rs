//! The crate through its public API, in one test program.

mod generators;
mod limits;
mod templates;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use rollguard_deployers::application_set::{Expansion, Repository, expand};
use serde_json::{Value, json};

const FILES: &[(&str, &str)] = &[
    ("apps/Cart_v2/config.yaml", "{team: shop, image: {tag: 7}, regions: [{region: eu}, {region: us}]}"),
    ("apps/pay/config.yaml", "[{team: bank}, {team: audit}]"),
    ("apps/pay/old/config.yaml", ""),
    ("apps/.hidden/readme", "text"),
];

/// Holds `FILES`, at the URL `here`.
struct Fixture;

impl Repository for Fixture {
    fn is_available(&self, url: &str) -> bool {
        url == "here"
    }

    fn folders(&self, _: &str) -> Vec<String> {
        let above = |path: &'static str| path.match_indices('/').map(move |(at, _)| path[..at].to_owned());
        FILES.iter().flat_map(|(path, _)| above(path)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn files(&self, _: &str) -> Vec<String> {
        FILES.iter().map(|(path, _)| path.to_string()).collect()
    }

    fn read_yaml(&self, _: &str, path: &str) -> Result<Value, String> {
        self.parse_yaml(FILES.iter().find(|file| file.0 == path).unwrap().1)
    }

    fn parse_yaml(&self, text: &str) -> Result<Value, String> {
        if text.trim().is_empty() {
            Ok(Value::Null)
        } else {
            serde_saphyr::from_str(text).map_err(|e| e.to_string())
        }
    }
}

fn yaml(text: &str) -> Value {
    Fixture.parse_yaml(text).unwrap()
}

fn expand_spec(spec: Value) -> Expansion {
    let clusters = json!([
        {"name": "in-cluster", "server": "https://kubernetes.default.svc"},
        {"name": "Prod_EU", "server": "https://eu.example", "metadata": {"labels": {"env": "prod"}}},
        {"name": "dev", "server": "https://dev.example", "metadata": {"labels": {"env": "dev"}}},
    ]);
    let supplied = BTreeMap::from([("clusters".to_owned(), clusters.as_array().unwrap().clone())]);
    expand(&json!({"metadata": {"namespace": "argocd"}, "spec": spec}), &Fixture, &supplied)
}

/// Expands one generator with a template that has only a name. A name with `{{.` makes it a Go template.
fn run(generator: &str, name: &str) -> Expansion {
    let template = json!({"metadata": {"name": name}, "spec": {}});
    expand_spec(
        json!({"goTemplate": name.contains("{{."), "generators": [yaml(generator)], "template": template}),
    )
}

fn names(expansion: &Expansion) -> Vec<&str> {
    assert_eq!(expansion.skipped, []);
    expansion.generated.iter().map(|g| g.application["metadata"]["name"].as_str().unwrap()).collect()
}

/// What a Go template gives, or why it was skipped.
fn go(text: &str) -> Result<String, String> {
    let element =
        yaml("{s: Feat/My_App.v2, 'n': 3, big: 1000000, l: [b, a, b], m: {k: v, in: {x: [1, 'no']}}}");
    let expansion = expand_spec(json!({
        "goTemplate": true,
        "generators": [{"list": {"elements": [element]}}],
        "template": {"metadata": {"name": "app"}, "spec": {"text": text}},
    }));
    match expansion.generated.first() {
        Some(generated) => Ok(generated.application["spec"]["text"].as_str().unwrap().to_owned()),
        None => Err(expansion.skipped[0].reason.clone()),
    }
}
