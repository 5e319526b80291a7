//! What the policy makes of a cluster's controllers, of what it lacks, and of an upgrade.

mod absent;
mod gateway_plugin;
mod installed;
mod newest;
mod upgrade;

use rollguard_policy::api::Setting;
use rollguard_policy::api::validate::{Request, Severity};
use rollguard_policy::validate;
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

/// The severity of each finding of `rule`, under a release or, with `""`, the default.
fn severities(rule: &str, objects: &[Value], version: &str) -> Vec<Severity> {
    let findings = validate::check(&request(objects, &[setting("argo-version", version)])).unwrap();
    findings.iter().filter(|finding| finding.rule == rule).map(|finding| finding.severity).collect()
}

fn setting(name: &str, value: impl ToString) -> Setting {
    Setting { name: name.to_owned(), value: value.to_string() }
}
