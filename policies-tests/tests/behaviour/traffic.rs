//! `weights`, `plan` and `canary`.

mod patches;
mod pipeline;
mod plan;
mod weights;

use policies_tests::{Run, rollguard, run};
use serde_json::{Value, json};

/// Runs the binary from the root of the repository, with `args` split at spaces.
fn command(args: &str, input: &[Value]) -> Run {
    run(&mut rollguard(args.split_whitespace()), &texts(input).join("\n---\n"))
}

fn texts(objects: &[Value]) -> Vec<String> {
    objects.iter().map(Value::to_string).collect()
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn rollout(replicas: u32, strategy: Value) -> Value {
    object("argoproj.io/v1alpha1", "Rollout", "web", json!({"replicas": replicas, "strategy": strategy}))
}
