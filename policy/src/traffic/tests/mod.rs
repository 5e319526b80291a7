//! The invariants of the engine, over every small state and over random large ones.

mod exhaustive;
mod hostile;
mod states;

use serde_json::{Value, json};

use crate::api::traffic::{Decision, Split};

/// A Rollout in the middle of a release from revision `old` to revision `new`.
fn rollout(replicas: impl Into<Value>, canary: Value, status: Value) -> Value {
    let mut rollout = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "web"},
        "spec": {"replicas": replicas.into(), "strategy": {"canary": canary}},
        "status": {"stableRS": "old", "currentPodHash": "new"},
    });
    merge(&mut rollout["status"], status);
    rollout
}

fn replica_set(hash: &str, wanted: impl Into<Value>, available: impl Into<Value>) -> Value {
    let wanted = wanted.into();
    json!({
        "apiVersion": "apps/v1", "kind": "ReplicaSet",
        "metadata": {
            "name": format!("web-{hash}"), "labels": {"rollouts-pod-template-hash": hash},
            "ownerReferences": [{"kind": "Rollout", "name": "web"}],
        },
        "spec": {"replicas": wanted}, "status": {"replicas": wanted, "availableReplicas": available.into()},
    })
}

fn merge(into: &mut Value, fields: Value) {
    into.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
}

fn texts(objects: &[Value]) -> Vec<String> {
    objects.iter().map(Value::to_string).collect()
}

fn decide(rollout: &Value, related: &[Value]) -> Decision {
    let decision = super::weights(&rollout.to_string(), &texts(related), &[]).unwrap();
    assert!(adds_up(&decision.split), "{decision:?}");
    decision
}

/// Weights are unsigned, so if they make `max` each is also within it.
fn adds_up(split: &Split) -> bool {
    let weights = split.additional.iter().map(|share| share.weight).chain([split.canary, split.stable]);
    split.max > 0 && weights.map(u64::from).sum::<u64>() == u64::from(split.max)
}
