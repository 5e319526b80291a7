//! Between JSON and gotmpl's values.

use std::collections::BTreeMap;
use std::sync::Arc;

use gotmpl::Value;
use serde_json::Value as Json;

use crate::application_set::budget::{self, MAX_DEPTH, STEP};
use crate::application_set::json::Object;

pub(super) type Map = BTreeMap<Arc<str>, Value>;

pub(super) fn string(text: impl AsRef<str>) -> Value {
    Value::String(text.as_ref().into())
}

pub(super) fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::List(items.into_iter().collect())
}

pub(super) fn map(entries: impl IntoIterator<Item = (Arc<str>, Value)>) -> Value {
    Value::Map(Arc::new(entries.into_iter().collect()))
}

pub(crate) fn from_object(object: &Object) -> Value {
    map(object.iter().map(|(key, value)| (key.as_str().into(), from_json(value))))
}

pub(super) fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Nil,
        Json::Bool(truth) => Value::Bool(*truth),
        // Argo CD reads every number as a float, which matters to `eq`, `printf` and `kindIs`.
        Json::Number(number) => Value::Float(number.as_f64().unwrap_or_default()),
        Json::String(text) => string(text),
        Json::Array(items) => list(items.iter().map(from_json)),
        Json::Object(object) => from_object(object),
    }
}

pub(super) fn to_json(value: &Value) -> Json {
    match value {
        Value::Bool(truth) => (*truth).into(),
        Value::Int(number) => (*number).into(),
        Value::Uint(number) => (*number).into(),
        Value::Float(number) if *number == (*number as i64) as f64 => (*number as i64).into(),
        Value::Float(number) => (*number).into(),
        Value::String(text) => text.as_ref().into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(entries) => entries.iter().map(|(key, value)| (key.as_ref(), to_json(value))).collect(),
        _ => Json::Null,
    }
}

/// The value as a template prints it.
pub(crate) fn print(json: &Json) -> String {
    from_json(json).to_string()
}

/// About how many bytes the value takes once shared parts are copied. Fails if it is too large or too deep.
pub(super) fn size(value: &Value) -> Result<usize, String> {
    fn add(value: &Value, depth: usize, total: &mut usize) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err("a value is nested too deeply".into());
        }
        *total += STEP + value.as_str().map_or(0, str::len);
        budget::fits(*total)?;
        match value {
            Value::List(items) => items.iter().try_for_each(|item| add(item, depth + 1, total)),
            Value::Map(entries) => entries.iter().try_for_each(|(key, value)| {
                *total += key.len();
                add(value, depth + 1, total)
            }),
            _ => Ok(()),
        }
    }
    let mut total = 0;
    add(value, 0, &mut total).map(|()| total)
}
