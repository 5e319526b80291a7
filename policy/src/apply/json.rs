//! Edits to JSON values that do nothing, and never panic, where a value has the wrong type.

use serde_json::{Map, Value};

pub(crate) trait Edit {
    /// The items of this list; none if it is not a list.
    fn items(&self) -> &[Value];

    /// The items of the list at `pointer`.
    fn items_mut(&mut self, pointer: &str) -> &mut [Value];

    /// The value at `pointer`, or `null`.
    fn at(&self, pointer: &str) -> &Value;

    /// Sets the field at `pointer`, with any maps on the way to it. `null` removes the field.
    fn set(&mut self, pointer: &str, value: impl Into<Value>);

    /// Sets the field at `pointer` unless it has a value.
    fn fill(&mut self, pointer: &str, value: impl Into<Value>);

    /// Removes the field at `pointer` and returns it, or `null`.
    fn remove(&mut self, pointer: &str) -> Value;
}

impl Edit for Value {
    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn items_mut(&mut self, pointer: &str) -> &mut [Value] {
        self.pointer_mut(pointer).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }

    fn at(&self, pointer: &str) -> &Value {
        self.pointer(pointer).unwrap_or(&Value::Null)
    }

    fn set(&mut self, pointer: &str, value: impl Into<Value>) {
        set(self, pointer, value.into());
    }

    fn fill(&mut self, pointer: &str, value: impl Into<Value>) {
        if self.at(pointer).is_null() {
            self.set(pointer, value);
        }
    }

    fn remove(&mut self, pointer: &str) -> Value {
        let removed = pointer
            .rsplit_once('/')
            .and_then(|(parent, key)| self.pointer_mut(parent)?.as_object_mut()?.remove(&unescape_key(key)));
        removed.unwrap_or_default()
    }
}

fn set(root: &mut Value, pointer: &str, value: Value) {
    let Some((parent, key)) = pointer.rsplit_once('/') else { return };
    if value.is_null() {
        root.remove(pointer);
        return;
    }
    root.fill(parent, Map::new());
    if let Some(Value::Object(map)) = root.pointer_mut(parent) {
        map.insert(unescape_key(key), value);
    }
}

/// The map key that one part of a JSON Pointer stands for.
pub(crate) fn unescape_key(part: &str) -> String {
    part.replace("~1", "/").replace("~0", "~")
}

/// Whether this is `null`, or a map or list with nothing in it.
pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        _ => false,
    }
}

/// Whether this is `""`, `0` or `false`.
pub(crate) fn is_zero(value: &Value) -> bool {
    value == "" || value == 0 || value == false
}

/// The keys that either value has, in order.
pub(crate) fn keys_of_either<'v>(a: &'v Value, b: &'v Value) -> Vec<&'v str> {
    let maps = [a, b].into_iter().filter_map(Value::as_object);
    let mut keys: Vec<_> = maps.flat_map(Map::keys).map(String::as_str).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn edits_make_their_way_and_pass_over_wrong_types() {
        let mut value = json!({"n": 1});
        value.set("/a/b~1c", 2);
        value.fill("/a/b~1c", 3);
        value.set("/n/deeper/still", 4);
        assert_eq!(value, json!({"n": 1, "a": {"b/c": 2}}));
        value.set("/a/b~1c", Value::Null);
        assert_eq!(value.remove("/n"), 1);
        assert_eq!(value, json!({"a": {}}));
    }
}
