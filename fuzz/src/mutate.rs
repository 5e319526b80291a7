//! Changes one value of a JSON document. Changing bytes would mostly test the JSON parser.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::Value;

use test_bundles::odd_values;

pub fn json(data: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut random = Rng::with_seed(seed.into());
    let mut root: Value = serde_json::from_slice(data).ok()?;
    let values = count(&root);
    let donor = nth(&mut root, random.usize(..values))?.clone();
    let value = nth(&mut root, random.usize(..values))?;
    match (random.u8(..4), &mut *value) {
        (0, _) => *value = random.choice(odd_values())?,
        (1, _) => *value = donor,
        (_, Value::String(text)) => *text = mutated(text),
        (_, Value::Number(_)) => *value = (random.i64(..) >> random.choice([0, 31, 32, 56, 60])?).into(),
        (_, Value::Bool(flag)) => *flag = !*flag,
        (2, Value::Array(items)) => items.push(random.choice(items.iter())?.clone()),
        (_, Value::Array(items)) => _ = items.swap_remove(random.choice(0..items.len())?),
        (choice, Value::Object(fields)) => {
            let key = random.choice(fields.keys())?.clone();
            let field = fields.remove(&key)?;
            fields.extend((choice == 2).then(|| (mutated(&key), field)));
        }
        (_, Value::Null) => *value = donor,
    }
    serde_json::to_vec(&root).ok()
}

/// libFuzzer's own mutation, which has learnt the strings that the code compares with.
fn mutated(text: &str) -> String {
    let mut bytes = [text.as_bytes(), &[0; 32]].concat();
    let capacity = bytes.len();
    let size = fuzzer_mutate(&mut bytes, text.len(), capacity);
    String::from_utf8_lossy(&bytes[..size]).into_owned()
}

fn count(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count).sum(),
        Value::Object(fields) => fields.values().map(count).sum(),
        _ => 0,
    }
}

fn nth(root: &mut Value, number: usize) -> Option<&mut Value> {
    let mut waiting = vec![root];
    for _ in 0..number {
        match waiting.pop()? {
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => waiting.extend(fields.values_mut()),
            _ => {}
        }
    }
    waiting.pop()
}
