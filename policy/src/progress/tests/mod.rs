//! Stories of releases, told a minute at a time.

mod accounts;
mod blame;
mod deployments;
mod evidence;
mod flagger;
mod gates;
mod properties;
mod rollouts;
mod saved_state;
mod story;
mod waits;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use self::story::Story;
use super::{condense, explain, gate, step};
use crate::api::Setting;
use crate::api::progress::{Account, Decision, Observation, Phase, Ruling, Verdict};

/// Tells a story with ReplicaSets, and again from the status alone.
fn either_way(start: fn(bool) -> Story, tell: impl Fn(&mut Story)) {
    tell(&mut start(true));
    tell(&mut start(false));
}

/// A Pod of [`Story::canary`] that was made at `created`, and whose readiness last changed at `changed`.
fn pod(name: &str, hash: &str, (created, changed): (i64, i64), is_ready: bool, restarts: u32) -> Value {
    let state = match (is_ready, restarts) {
        (false, 1..) => json!({"waiting": {"reason": "CrashLoopBackOff"}}),
        _ => json!({"running": {}}),
    };
    let ready = json!({"type": "Ready", "status": if is_ready { "True" } else { "False" }, "lastTransitionTime": minute(changed)});
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {
            "name": name, "namespace": "shop", "labels": {"rollouts-pod-template-hash": hash}, "creationTimestamp": minute(created),
            "ownerReferences": [{"kind": "ReplicaSet", "name": format!("web-{hash}"), "controller": true}],
        },
        "status": {
            "phase": "Running", "conditions": [ready],
            "containerStatuses": [{"name": "app", "restartCount": restarts, "state": state}],
        },
    })
}

/// [`Story::canary`] with its 10 new pods up, in a pause that began at minute 0.
fn paused(pause: Value) -> Story {
    let mut story = Story::canary(true);
    let steps = json!([{"setWeight": 10}, {"pause": pause}, {"setWeight": 50}]);
    let pause = json!({"reason": "CanaryPauseStep", "startTime": minute(0)});
    story.patch(json!({"spec": {"strategy": {"canary": {"steps": steps}}}}));
    story.status(json!({"stableRS": "older", "currentStepIndex": 1, "pauseConditions": [pause], "controllerPause": true})).up(10);
    story
}

fn routed(story: &mut Story, weight: u32) -> &mut Story {
    let routing = json!({"stableService": "stable", "canaryService": "canary", "trafficRouting": {"istio": {"virtualService": {"name": "web"}}}});
    story.patch(json!({"spec": {"strategy": {"canary": routing}}}));
    story.status(json!({"canary": {"weights": {"canary": {"weight": weight}}}}))
}

fn template(image: &str) -> Value {
    json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "app", "image": image}]}})
}

fn second(seconds: i64) -> String {
    ("2026-03-02T09:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_secs(seconds)).to_string()
}

fn minute(minutes: i64) -> String {
    second(minutes * 60)
}

fn merge(target: &mut Value, patch: Value) {
    match patch {
        Value::Object(fields) if target.is_object() => {
            fields.into_iter().for_each(|(key, value)| merge(&mut target[key], value));
        }
        other => *target = other,
    }
}
