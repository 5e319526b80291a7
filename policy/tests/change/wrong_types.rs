//! A field of the wrong type, on either side, gets an answer like any other edit.

use serde_json::{Value, json};

use crate::live::under_way;
use crate::objects::{flagger, rollout};

fn pointers(value: &Value, start: &str) -> Vec<String> {
    let keys: Vec<String> = match value {
        Value::Object(map) => map.keys().map(|key| key.replace('/', "~1")).collect(),
        Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    let below = |key: String| pointers(value.pointer(&format!("/{key}")).unwrap(), &format!("{start}/{key}"));
    keys.into_iter().flat_map(below).chain([start.to_owned()]).collect()
}

#[test]
fn every_answer_has_a_cause_with_its_effect() {
    let mut wrong =
        [json!(i64::MIN), json!("é"), json!([[]]), json!({"": null}), json!(i64::MAX)].into_iter().cycle();
    for (before, after) in [(under_way(), rollout()), (flagger(), flagger())] {
        for object in &after.0 {
            let name = object["metadata"]["name"].as_str().unwrap();
            for pointer in object.get("spec").map(|spec| pointers(spec, "/spec")).unwrap_or_default() {
                let faulty = after.set(name, &pointer, wrong.next().unwrap());
                for found in [before.to(&faulty), faulty.live().to(&after)].into_iter().flatten() {
                    assert_eq!(found.causes[0].effect, found.effect, "{name} {pointer}");
                }
            }
        }
    }
}
