//! What Helm, Argo CD and Flux do with a manifest, beyond a plain apply.

mod conflicts;
mod marks;
mod recreated;
mod syncs;

use rollguard_policy::api::Setting;
use rollguard_policy::api::drift::{self, Comparison};
use rollguard_policy::api::validate::{self, Finding, Severity};
use serde_json::{Value, json};

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// `object` after a JSON merge patch that is written as YAML.
fn with(object: &Value, patch: &str) -> Value {
    fn merge(target: &mut Value, patch: Value) {
        match (target, patch) {
            (Value::Object(map), Value::Object(fields)) => {
                for (key, field) in fields {
                    if field.is_null() {
                        map.remove(&key);
                    } else {
                        merge(map.entry(key).or_insert(Value::Null), field);
                    }
                }
            }
            (target, patch) => *target = patch,
        }
    }
    let mut object = object.clone();
    merge(&mut object, yaml(patch));
    object
}

fn annotated(object: &Value, annotations: &str) -> Value {
    with(object, &format!("metadata: {{annotations: {{{annotations}}}}}"))
}

/// An entry of `managedFields` that owns all of `value`. Each list is taken to be atomic.
fn owner(manager: &str, operation: &str, value: &Value) -> Value {
    fn fields(value: &Value) -> Value {
        let entries = value.as_object().into_iter().flatten();
        Value::Object(entries.map(|(key, field)| (format!("f:{key}"), fields(field))).collect())
    }
    json!({"manager": manager, "operation": operation, "fieldsV1": fields(value)})
}

/// `object` as a cluster holds it.
fn stored(object: &Value, owners: &[Value]) -> Value {
    let mut object = with(object, "metadata: {uid: a1}");
    object["metadata"]["managedFields"] = owners.into();
    object
}

fn applied(object: &Value, manager: &str) -> Value {
    stored(object, &[owner(manager, "Apply", object)])
}

fn application(sync_policy: &str) -> Value {
    let spec = json!({"destination": {"namespace": "shop"}, "syncPolicy": yaml(sync_policy)});
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "cart"}, "spec": spec})
}

fn kustomization(spec: &str) -> Value {
    json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "spec": yaml(spec)})
}

/// The arguments of one `check` or `diff`.
struct Call {
    manifest: String,
    live: Option<String>,
    related: Vec<String>,
    settings: Vec<Setting>,
}

impl Call {
    fn of(manifest: &Value) -> Self {
        Self { manifest: manifest.to_string(), live: None, related: Vec::new(), settings: Vec::new() }
    }

    fn over(self, live: &Value) -> Self {
        Self { live: Some(live.to_string()), ..self }
    }

    fn beside(mut self, object: &Value) -> Self {
        self.related.push(object.to_string());
        self
    }

    fn set(mut self, name: &str, value: &str) -> Self {
        self.settings.push(Setting { name: name.into(), value: value.into() });
        self
    }

    /// Makes `deployer` the owner of the manifest and of all that is beside it so far.
    fn deployed_by(self, deployer: &Value) -> Self {
        let number = self.related.len() + 1;
        let owners = Vec::from_iter((0..number).map(|object| format!("{object}={number}")));
        self.beside(deployer).set("owners", &owners.join(","))
    }

    fn diff(self) -> Comparison {
        let Self { manifest: desired, live, related, settings } = self;
        rollguard_policy::apply::diff(&drift::Request { desired, live, related, settings }).unwrap()
    }

    fn changes(self) -> Vec<String> {
        self.diff().changes.into_iter().map(|change| change.field).collect()
    }

    /// The errors and warnings of the rules whose ids start so.
    fn problems(self, prefix: &str) -> Vec<Finding> {
        let Self { manifest: subject, live: previous, related, settings } = self;
        let request = validate::Request { subject, previous, related, settings };
        let mut findings = rollguard_policy::validate::check(&request).unwrap();
        findings.retain(|finding| finding.rule.starts_with(prefix) && finding.severity != Severity::Note);
        findings
    }

    fn rules(self, prefix: &str) -> Vec<String> {
        self.problems(prefix).into_iter().map(|finding| finding.rule).collect()
    }
}
