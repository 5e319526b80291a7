//! Go, JavaScript and Python give the answers that Rust gives.
//!
//! JavaScript calls the typed interfaces. Go and Python call the `json` interface.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::LazyLock;

use policies_tests::{repository, run};
use serde_json::{Value, json};

use super::calls::{self, Call};

const COMPONENT: &str = "../../host/component/policy.wasm";

static CALLS: LazyLock<Vec<Call>> = LazyLock::new(calls::all);

#[test]
fn the_calls_get_an_answer_from_every_function() {
    let mut functions = BTreeSet::new();
    let mut interface = "";
    for line in rollguard::WIT.lines().map(str::trim) {
        if let Some(name) = line.strip_prefix("interface ") {
            interface = name.trim_end_matches(" {");
        } else if let Some((function, _)) = line.split_once(": func(").filter(|_| interface != "json") {
            functions.insert(format!("{interface}.{function}"));
        }
    }
    let answered = CALLS.iter().filter(|call| !call.reply["ok"].is_null());
    assert_eq!(answered.map(|call| call.name.to_owned()).collect::<BTreeSet<_>>(), functions);
    assert!(CALLS.iter().any(|call| !call.reply["err"].is_null()));
}

#[test]
#[ignore = "needs Go; run scripts/test-sdks"]
fn go_agrees() {
    assert_agrees("go", "go", &["run", "./internal/parity", COMPONENT]);
}

#[test]
#[ignore = "needs Node.js and jco's output; run scripts/test-sdks"]
fn javascript_agrees() {
    assert_agrees("javascript", "node", &["parity.js"]);
}

#[test]
#[ignore = "needs Python with wasmtime; run scripts/test-sdks"]
fn python_agrees() {
    assert_agrees("python", "python3", &["parity.py", COMPONENT]);
}

fn assert_agrees(language: &str, program: &str, args: &[&str]) {
    let line = |call: &Call| json!({"name": call.name, "arguments": call.arguments}).to_string() + "\n";
    let input: String = CALLS.iter().map(line).collect();
    let run = run(Command::new(program).args(args).current_dir(repository("sdk").join(language)), &input);
    assert_eq!((run.code, run.stdout.lines().count()), (0, CALLS.len()), "{}", run.stderr);
    for (call, reply) in CALLS.iter().zip(run.stdout.lines()) {
        let expected = comparable(&call.reply.to_string());
        assert_eq!(comparable(reply), expected, "{}({})", call.name, call.arguments);
    }
    println!("{language}: {} identical answers", CALLS.len());
}

/// Languages differ in whether they write `1.0` or `1`, and an absent option as `null` or not at all.
fn comparable(reply: &str) -> Value {
    fn normalise(value: &mut Value) {
        match value {
            Value::Number(number) => *value = number.as_f64().into(),
            Value::Array(items) => items.iter_mut().for_each(normalise),
            Value::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                fields.values_mut().for_each(normalise);
            }
            _ => {}
        }
    }
    let mut value = serde_json::from_str(reply).unwrap();
    normalise(&mut value);
    value
}
