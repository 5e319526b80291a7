//! What the policy makes of a cluster's controllers, of what it lacks, and of an upgrade.

mod absent;
mod installed;
mod upgrade;

use rollguard_policy::api::Setting;
use rollguard_policy::api::validate::Request;
use serde_json::{Value, json};

/// A valid Rollout in the namespace `shop`, with this canary strategy.
fn rollout(canary: Value) -> Value {
    let container = json!({"name": "app", "image": "web:1", "readinessProbe": {"tcpSocket": {"port": 80}}});
    let spec = json!({
        "replicas": 10, "selector": {"matchLabels": {"app": "web"}}, "strategy": {"canary": canary},
        "template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [container]}},
    });
    object("argoproj.io/v1alpha1", "Rollout", "web", spec)
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}, "spec": spec})
}

/// The first of `objects` is the subject.
fn request(objects: &[Value], settings: &[Setting]) -> Request {
    let related = objects[1..].iter().map(Value::to_string).collect();
    Request { subject: objects[0].to_string(), previous: None, related, settings: settings.to_vec() }
}

fn setting(name: &str, value: impl ToString) -> Setting {
    Setting { name: name.to_owned(), value: value.to_string() }
}
