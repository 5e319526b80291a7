//! Reads fields that may be missing or of the wrong type.

use serde_json::Value;

/// A string that is not empty.
pub fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// A scalar as YAML writes it; empty for anything else.
pub fn scalar_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        _ => String::new(),
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(text)
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn is_scalar(value: &Value) -> bool {
    !value.is_object() && !value.is_array()
}

/// The keys and indexes of a JSON Pointer.
pub fn parts(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|part| part.replace("~1", "/").replace("~0", "~")).collect()
}

pub fn pointer(parts: &[impl AsRef<str>]) -> String {
    parts.iter().map(|part| format!("/{}", part.as_ref().replace('~', "~0").replace('/', "~1"))).collect()
}

/// Calls `visit` with the path and value of everything in `value`.
pub fn walk<'v>(value: &'v Value, path: &mut Vec<String>, visit: &mut impl FnMut(&[String], &'v Value)) {
    let fields = entries(value).map(|(key, field)| (key.clone(), field));
    for (part, child) in
        fields.chain(items(value).iter().enumerate().map(|(index, item)| (index.to_string(), item)))
    {
        path.push(part);
        visit(path, child);
        walk(child, path, visit);
        path.pop();
    }
}

/// A JSON merge patch (RFC 7386).
pub fn merge(target: &mut Value, patch: &Value) {
    let (Some(fields), Some(changes)) = (target.as_object_mut(), patch.as_object()) else {
        return target.clone_from(patch);
    };
    for (key, change) in changes {
        if change.is_null() {
            fields.remove(key);
        } else {
            merge(fields.entry(key).or_insert(Value::Null), change);
        }
    }
}

pub fn is_secret(object: &Value) -> bool {
    crate::objects::is_secret(object["apiVersion"].as_str(), object["kind"].as_str(), |key| {
        !object[key].is_null()
    })
}
