//! Generators that need a server, whose elements the user supplies instead.

use serde_json::{Value, json};

use super::generator::{Element, Generators};
use super::json::{self, Object};
use super::names::normalize;
use super::selector;

const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";
const LOCAL_SERVER: &str = "https://kubernetes.default.svc";

impl Generators<'_> {
    pub(super) fn supplied(&self, kind: &str, body: &Value) -> Result<Vec<Element>, String> {
        let items = self.supplied.get(kind).ok_or_else(|| {
            format!("the `{kind}` generator needs a server; list its elements under `[generators]` in rollguard.toml")
        })?;
        let mut all = Vec::new();
        for item in items {
            let mut parameters = self.parameters(item)?;
            if kind == "clusters" {
                self.templates.budget.spend_on(&body["selector"])?;
                if !selector::matches(&body["selector"], &self.labels(item)?)? {
                    continue;
                }
                parameters.entry("nameNormalized").or_insert(normalize(json::text(&item["name"])).into());
                parameters.entry("project").or_insert("".into());
                if self.templates.is_go() {
                    parameters.entry("metadata").or_insert(json!({}));
                }
            } else if kind == "plugin" && self.templates.is_go() {
                parameters.extend(self.parameters(&json!({"generator": {"input": body["input"]}}))?);
            }
            self.add_values(body, &mut parameters)?;
            all.push(parameters);
        }
        if kind == "clusters" && body["flatList"] == true {
            all = vec![self.parameters(&json!({"clusters": all}))?];
        }
        Ok(all.into_iter().map(|parameters| Element { parameters, origins: Vec::new() }).collect())
    }

    fn labels(&self, cluster: &Value) -> Result<Object, String> {
        let written = cluster["metadata"]["labels"].as_object().cloned().unwrap_or_default();
        let mut labels = json::flatten(&written, &self.templates.budget)?;
        // Every cluster's Secret has this label. Sets select on it to leave out the local one, which has none.
        if cluster["server"] != LOCAL_SERVER || !labels.is_empty() {
            labels.entry(SECRET_TYPE).or_insert("cluster".into());
        }
        Ok(labels)
    }
}
