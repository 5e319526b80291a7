//! Random edits of the kinds that people and templates make.

use fastrand::Rng;
use serde_json::{Value, json};

/// Other spellings of the quantities in the specimens, some of which the server stores alike.
const RESPELLINGS: &[(&str, &[&str])] = &[
    ("500m", &["0.5", "0.4999", "5e-1"]),
    ("1", &["1000m", "1.0"]),
    ("1Gi", &["1024Mi", "1073741824", "1.5Gi", "512Mi"]),
    ("2Gi", &["2048Mi", "2147483648", "3G"]),
];

/// `object` after up to three edits. `donors` lend it fields.
pub fn edited(object: &Value, donors: &[Value], rng: &mut Rng) -> Value {
    let mut object = object.clone();
    for _ in 0..rng.usize(1..=3) {
        if rng.u8(..5) < 2 {
            graft(&mut object, &donors[rng.usize(..donors.len())], rng);
        } else if let Some(pointer) = rng.choice(editable(&object)) {
            edit(&mut object, &pointer, rng);
        }
    }
    object
}

/// `object` without about half of its fields, as an operator that manages only some would send it.
pub fn part_of(object: &Value, rng: &mut Rng) -> Value {
    let mut part = object.clone();
    let is_key =
        |pointer: &str| ["/name", "ort", "/mountPath", "/protocol"].iter().any(|key| pointer.ends_with(key));
    for pointer in editable(object).iter().rev().filter(|pointer| !is_key(pointer)) {
        if rng.u8(..4) == 0 {
            remove(&mut part, pointer);
        }
    }
    part
}

fn edit(object: &mut Value, pointer: &str, rng: &mut Rng) {
    let roll = rng.u8(..10);
    if roll < 4 {
        return remove(object, pointer);
    }
    let value = object.pointer_mut(pointer).unwrap();
    match value {
        _ if roll == 4 => *value = Value::Null,
        Value::Object(map) => map.clear(),
        Value::Array(items) if roll == 5 => items.clear(),
        Value::Array(items) => rng.shuffle(items),
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(_) if roll == 5 => *value = json!(0),
        Value::Number(number) => *value = json!(number.as_i64().unwrap_or_default() + 1),
        Value::String(text) if roll == 5 => text.clear(),
        Value::String(text) => match RESPELLINGS.iter().find(|(quantity, _)| quantity == text) {
            Some((_, spellings)) => *value = json!(rng.choice(*spellings)),
            None => text.push('x'),
        },
        Value::Null => {}
    }
}

/// Copies one field of `donor`, or adds one of its list items.
fn graft(object: &mut Value, donor: &Value, rng: &mut Rng) {
    let fits = |pointer: &String| {
        object.pointer(split(pointer).0).is_some() && object.pointer(pointer) != donor.pointer(pointer)
    };
    let Some(pointer) = rng.choice(editable(donor).into_iter().filter(fits).collect::<Vec<_>>()) else {
        return;
    };
    let ((parent, key), value) = (split(&pointer), donor.pointer(&pointer).unwrap().clone());
    match object.pointer_mut(parent).unwrap() {
        Value::Array(items) => items.insert(rng.usize(..=items.len()), value),
        Value::Object(map) => drop(map.insert(key, value)),
        _ => {}
    }
}

pub fn remove(object: &mut Value, pointer: &str) {
    let (parent, key) = split(pointer);
    match object.pointer_mut(parent) {
        Some(Value::Array(items)) => drop(items.remove(key.parse().unwrap())),
        Some(Value::Object(map)) => drop(map.remove(&key)),
        _ => {}
    }
}

/// The pointer to the parent, and the last key.
pub fn split(pointer: &str) -> (&str, String) {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    (parent, key.replace("~1", "/").replace("~0", "~"))
}

/// The pointers, in document order, of all that an author may write, short of renaming the object.
fn editable(object: &Value) -> Vec<String> {
    let mut pointers = Vec::new();
    collect(object, "", &mut pointers);
    pointers.retain(|pointer| match pointer.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["apiVersion" | "kind" | "status", ..] => false,
        ["metadata", "annotations" | "finalizers" | "labels", ..] => !pointer.contains("last-applied"),
        ["metadata", ..] => false,
        _ => true,
    });
    pointers
}

fn collect(value: &Value, pointer: &str, found: &mut Vec<String>) {
    let parts: Vec<_> = match value {
        Value::Object(map) => {
            map.iter().map(|(key, field)| (key.replace('~', "~0").replace('/', "~1"), field)).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        _ => Vec::new(),
    };
    for (key, part) in parts {
        let pointer = format!("{pointer}/{key}");
        found.push(pointer.clone());
        collect(part, &pointer, found);
    }
}
