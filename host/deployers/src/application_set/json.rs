//! Reading, merging and flattening JSON values.

use serde_json::Value;

use super::budget::{Budget, STEP};
use super::go_template;

pub(super) type Object = serde_json::Map<String, Value>;

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Merges mappings key by key. Anything else in `winner` replaces what was there.
pub(super) fn merge(base: &mut Object, winner: &Object) {
    for (key, value) in winner {
        match (base.entry(key).or_insert(Value::Null), value) {
            (Value::Object(base), Value::Object(winner)) => merge(base, winner),
            (slot, _) => *slot = value.clone(),
        }
    }
}

/// Merges as Go merges structs, where an empty field is one that was not set.
pub(super) fn override_with_nonempty(base: &mut Value, winner: &Value) {
    match (base, winner) {
        (Value::Object(base), Value::Object(winner)) => {
            for (key, value) in winner {
                override_with_nonempty(base.entry(key).or_insert_with(|| value.clone()), value);
            }
        }
        (_, Value::Null | Value::Bool(false)) => {}
        (_, Value::String(text)) if text.is_empty() => {}
        (_, Value::Array(items)) if items.is_empty() => {}
        (slot, _) => *slot = winner.clone(),
    }
}

/// A strategic merge patch for a type whose lists have no merge keys.
pub(super) fn merge_patch(target: &mut Value, patch: &Value) {
    if !patch.is_object() {
        *target = patch.clone();
        return;
    }
    let mut merged = match target.take() {
        Value::Object(existing) if patch["$patch"] != "replace" => existing,
        _ => Object::new(),
    };
    for (key, value) in entries(patch).filter(|(key, _)| *key != "$patch") {
        if value.is_null() || value["$patch"] == "delete" {
            merged.remove(key);
        } else {
            merge_patch(merged.entry(key).or_insert(Value::Null), value);
        }
    }
    *target = Value::Object(merged);
}

/// `{a: {b: [1]}}` becomes `{"a.b.0": "1"}`.
pub(super) fn flatten(object: &Object, budget: &Budget) -> Result<Object, String> {
    let mut flat = Object::new();
    let mut pending: Vec<_> = object.iter().map(|(key, value)| (key.clone(), value)).collect();
    while let Some((path, value)) = pending.pop() {
        let children = value.as_object().map_or(items(value).len(), Object::len);
        budget.spend((STEP + path.len()).saturating_mul(children + 1))?;
        match value {
            Value::Object(inner) => pending.extend(inner.iter().map(|(k, v)| (format!("{path}.{k}"), v))),
            Value::Array(inner) => {
                pending.extend(inner.iter().enumerate().map(|(i, v)| (format!("{path}.{i}"), v)));
            }
            scalar => {
                flat.insert(path, go_template::print(scalar).into());
            }
        }
    }
    Ok(flat)
}
