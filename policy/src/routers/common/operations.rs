//! Builds a JSON Patch.

use serde_json::{Value, json};

use crate::model::{Node, Object, escape_key};

#[derive(Default)]
pub struct Operations(Vec<Value>);

impl Operations {
    /// Makes the patch fail unless `field` still has its value. A missing field cannot be tested.
    pub fn guard(&mut self, field: Node) {
        if field.exists() {
            self.0.push(json!({"op": "test", "path": field.pointer(), "value": field.to_value()}));
        }
    }

    /// Sets a key of a map, or appends to a list when `key` is `-`.
    pub fn add(&mut self, container: Node, key: &str, value: Value) {
        let path = format!("{}/{}", container.pointer(), escape_key(key));
        self.0.push(json!({"op": "add", "path": path, "value": value}));
    }

    pub fn remove(&mut self, item: Node) {
        self.0.push(json!({"op": "remove", "path": item.pointer()}));
    }

    pub fn annotate(&mut self, object: Object, key: &str, value: String) {
        match object.at("metadata.annotations").present() {
            Some(annotations) => self.add(annotations, key, value.into()),
            None => self.add(object.metadata(), "annotations", json!({key: value})),
        }
    }

    /// As [`Self::into_json`], for just this version of `object`: the API server answers any other with a
    /// conflict. `None` if there is nothing to do.
    pub fn only_for(mut self, object: Object) -> Option<String> {
        self.0.retain(|operation| operation["op"] != "test");
        if self.0.is_empty() {
            return None;
        }
        if let Some(version) = object.at("metadata.resourceVersion").text() {
            self.add(object.metadata(), "resourceVersion", version.into());
        }
        Some(self.into_json())
    }

    pub fn into_json(self) -> String {
        Value::Array(self.0).to_string()
    }
}
