//! Holds the component's answers against the server's.

use policies_tests::cluster::Refusal;
use rollguard::drift::{self, Change};
use rollguard::validate::{self, Severity};
use rollguard::{Policy, Setting};
use serde_json::Value;

use super::edits::{remove, split};

/// One apply, and the server's answer to it.
pub struct Trial {
    pub manifest: Value,
    pub live: Value,
    pub manager: Option<&'static str>,
    pub answer: Result<Value, Refusal>,
}

pub struct Judge(Policy);

impl Judge {
    pub fn new() -> Self {
        Self(Policy::new().unwrap())
    }

    /// How the prediction is wrong: in whether the apply is refused, or in any field of the result.
    pub fn disagreement(&self, trial: &Trial, related: &[String]) -> Option<String> {
        let (manifest, live) = (trial.manifest.to_string(), trial.live.to_string());
        let settings: Vec<_> =
            trial.manager.iter().map(|name| Setting::new("field-manager", *name)).collect();
        let request = validate::Request {
            subject: manifest.clone(),
            previous: Some(live.clone()),
            related: related.to_vec(),
            settings: settings.clone(),
        };
        let findings = self.0.check(&request).unwrap();
        let refusal = findings
            .iter()
            .find(|found| found.rule.starts_with("update/") && found.severity == Severity::Error);
        let stored = match (&trial.answer, refusal) {
            (Err(_), Some(_)) => return None,
            (Err(refusal), None) => {
                return Some(format!("missed a refusal: {}", refusal.message.replace('\n', " ")));
            }
            (Ok(_), Some(finding)) => return Some(format!("false alarm: {}", finding.message)),
            (Ok(stored), None) => stored,
        };

        let request =
            drift::Request { desired: manifest, live: Some(live), related: related.to_vec(), settings };
        let mut predicted = trial.live.clone();
        for change in self.0.diff(&request).unwrap().changes {
            if make(&change, &mut predicted, stored).is_none() {
                return Some(format!("{change:?} does not fit the live object"));
            }
        }
        let mut stored = stored.clone();
        if stored["kind"] == "Service" {
            forget_new_allocations(&mut stored, &predicted, &trial.live);
        }
        first_difference(&comparable(predicted), &comparable(stored), "")
    }
}

/// Makes a change in `object`. A masked value is taken from `stored`, and must be a new one.
fn make(change: &Change, object: &mut Value, stored: &Value) -> Option<()> {
    let Some(desired) = &change.desired else {
        object.pointer(&change.path)?;
        remove(object, &change.path);
        return Some(());
    };
    let value = match desired.contains("\"***\"") {
        true => {
            stored.pointer(&change.path).filter(|value| object.pointer(&change.path) != Some(value))?.clone()
        }
        false => serde_json::from_str(desired).unwrap(),
    };
    let (parent, key) = split(&change.path);
    match object.pointer_mut(parent)? {
        Value::Array(items) if change.live.is_none() => items.insert(key.parse().ok()?, value),
        Value::Array(items) => *items.get_mut(key.parse::<usize>().ok()?)? = value,
        parent => drop(parent.as_object_mut()?.insert(key, value)),
    }
    Some(())
}

/// Which address or port the server would pick next cannot be known, and is not predicted.
fn forget_new_allocations(stored: &mut Value, predicted: &Value, live: &Value) {
    let ports = |service: &Value| service["spec"]["ports"].as_array().cloned().unwrap_or_default();
    let held: Vec<_> = ports(live).iter().map(|port| port["nodePort"].clone()).collect();
    let new_ports =
        ports(stored).into_iter().enumerate().filter(|(_, port)| !held.contains(&port["nodePort"]));
    let new_ports = new_ports.map(|(index, _)| format!("/spec/ports/{index}/nodePort"));
    let others =
        ["clusterIP", "clusterIPs", "healthCheckNodePort", "ipFamilies"].map(|key| format!("/spec/{key}"));
    for pointer in new_ports.chain(others.into_iter().filter(|pointer| live.pointer(pointer).is_none())) {
        if predicted.pointer(&pointer).is_none() {
            remove(stored, &pointer);
        }
    }
}

/// Without what `diff` leaves out.
fn comparable(mut object: Value) -> Value {
    let last_applied = "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";
    for pointer in ["/status", "/metadata/generation", "/metadata/managedFields", last_applied] {
        remove(&mut object, pointer);
    }
    if object["metadata"]["annotations"].as_object().is_some_and(|map| map.is_empty()) {
        remove(&mut object, "/metadata/annotations");
    }
    object
}

/// A missing field counts as `null`, which is how Go writes some empty lists.
fn first_difference(predicted: &Value, stored: &Value, pointer: &str) -> Option<String> {
    match (predicted, stored) {
        (Value::Object(a), Value::Object(b)) => {
            let mut keys = a.keys().chain(b.keys());
            keys.find_map(|key| first_difference(&predicted[key], &stored[key], &format!("{pointer}/{key}")))
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => (0..a.len())
            .find_map(|index| first_difference(&a[index], &b[index], &format!("{pointer}/{index}"))),
        _ => (predicted != stored).then(|| format!("{pointer}: predicted {predicted}, stored {stored}")),
    }
}
