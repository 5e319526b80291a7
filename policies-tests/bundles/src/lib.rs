//! Every fixture and case as JSON values, for tests and fuzzers that alter them.

use std::fs;
use std::path::Path;

use rollguard_manifests::syntax;
use serde_json::{Value, json};

/// Objects that belong together.
#[derive(Clone)]
pub struct Bundle {
    pub name: String,
    /// The manifests, then the live objects.
    pub objects: Vec<Value>,
    pub manifests: usize,
}

/// The objects of a YAML or JSON file; none if it is missing.
pub fn objects_in(path: &Path) -> Vec<Value> {
    let text = fs::read_to_string(path).unwrap_or_default();
    if path.extension().is_some_and(|extension| extension == "jsonl") {
        return text
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["object"].take())
            .collect();
    }
    let documents = syntax::yaml::split(&text).into_iter().filter_map(|span| {
        let tree = syntax::yaml::parse(&text[span]).unwrap();
        serde_json::from_str::<Value>(&tree.to_json(tree.root()?)).ok()
    });
    let unwrapped =
        documents.flat_map(|document| document["items"].as_array().cloned().unwrap_or(vec![document]));
    unwrapped.filter(Value::is_object).collect()
}

/// The bundles in the files below `folder`.
pub fn bundles_below(folder: &Path) -> Vec<Bundle> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut bundles = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() {
            bundles.extend(bundles_below(&path));
        } else if name.ends_with(".yaml") && !name.ends_with("live.yaml")
            || ["state.json", "history.jsonl"].contains(&&*name)
        {
            let mut objects = objects_in(&path);
            // A history repeats itself, and its first lines have every kind.
            objects.truncate(if name == "history.jsonl" { 6 } else { usize::MAX });
            let manifests = objects.len();
            objects.extend(objects_in(&path.with_extension("live.yaml")));
            objects.extend(objects_in(&path.with_file_name("live.yaml")));
            bundles.push(Bundle { name: path.display().to_string(), objects, manifests });
        }
    }
    bundles
}

/// The JSON Pointer of every value inside `value`.
pub fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.replace('~', "~0").replace('/', "~1"), field)).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        _ => Vec::new(),
    };
    let with_contents = |(key, child): (String, &Value)| {
        std::iter::once(String::new()).chain(pointers(child)).map(move |rest| format!("/{key}{rest}"))
    };
    children.into_iter().flat_map(with_contents).collect()
}

/// Values of every JSON type, with the edges of each.
pub fn odd_values() -> Vec<Value> {
    let odd = json!([
        null, true, 0, -1, 0.5, 1e300, i32::MAX, i64::MAX, i64::MIN, u64::MAX,
        "", "\u{e9}", "-1", "9223372036854775807%", "{{", "{}", "../.",
        [], [null], [[]], [{}], [1, "a"], {}, {"": null}, {"name": {}},
    ]);
    serde_json::from_value(odd).unwrap()
}
