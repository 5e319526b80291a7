//! The form in which the API server stores an object: decoded, defaulted and encoded again.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value};

use super::defaults;
use super::json::{is_empty, is_zero};
use crate::model::quantity::Quantity;
use crate::schema::{Expected, Schema};

/// Rewrites `value` as it would be stored.
pub(crate) fn normalise(value: &mut Value, schema: Schema) {
    match value {
        _ if matches!(schema, Schema::Unknown) => {}
        Value::Array(items) => {
            let item_schema = schema.item();
            items.iter_mut().for_each(|item| normalise_element(item, item_schema));
        }
        Value::Object(map) => match schema.native_struct() {
            Some(name) => {
                native_struct(map, schema, name);
                defaults::fill(name, value);
            }
            None if schema.is_native() => {
                let values = schema.field("");
                map.values_mut().for_each(|value| normalise_element(value, values));
            }
            None => custom_map(map, schema),
        },
        _ => respell(value, schema),
    }
}

/// In a Go slice or map, `null` is the zero of the element's type.
fn normalise_element(value: &mut Value, schema: Schema) {
    if value.is_null() && schema.is_native() {
        *value = match schema.expected() {
            Expected::Quantity => "0".into(),
            _ if schema.native_struct().is_some() => Map::new().into(),
            _ => "".into(),
        };
    }
    normalise(value, schema);
}

/// Go keeps no `null`, no empty list or map, and no zero in a field that is not a pointer.
fn native_struct(map: &mut Map<String, Value>, schema: Schema, name: &str) {
    map.retain(|key, value| {
        let field = schema.field(key);
        normalise(value, field);
        let is_struct = field.native_struct().is_some();
        if let Value::Object(resources) = value
            && !is_struct
            && name.starts_with("core.")
            && field.field("").expected() == Expected::Quantity
        {
            resources.values_mut().for_each(round_to_milli);
        }
        let is_dropped = if is_struct || field.is_raw_json() { value.is_null() } else { is_empty(value) };
        !(is_dropped || (field.omits_zero() && is_zero(value)))
    });
    add_defaults(map, schema);
}

fn round_to_milli(value: &mut Value) {
    if let Some(quantity) = Quantity::from_json(value) {
        *value = quantity.rounded_to_milli().to_string().into();
    }
}

/// A custom resource is stored as it came, but for defaults and for `null`s that it may not hold.
fn custom_map(map: &mut Map<String, Value>, schema: Schema) {
    map.retain(|key, value| {
        let field = schema.field(key);
        normalise(value, field);
        !value.is_null() || field.is_nullable().unwrap_or(!schema.declares(key))
    });
    add_defaults(map, schema);
}

fn add_defaults(map: &mut Map<String, Value>, schema: Schema) {
    for (key, mut default) in schema.defaults() {
        if !map.contains_key(key) {
            normalise(&mut default, schema.field(key));
            map.insert(key.to_owned(), default);
        }
    }
}

fn respell(value: &mut Value, schema: Schema) {
    let respelled = match schema.expected() {
        Expected::Quantity => Quantity::from_json(value).map(|quantity| quantity.to_string()),
        Expected::Base64 => value.as_str().and_then(|text| {
            let bytes = BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?;
            Some(BASE64_STANDARD.encode(bytes))
        }),
        _ => None,
    };
    if let Some(text) = respelled {
        *value = text.into();
    }
}
