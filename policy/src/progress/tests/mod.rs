//! Stories of releases, told a minute at a time.

mod deployments;
mod evidence;
mod properties;
mod rollouts;
mod saved_state;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{condense, step};
use crate::api::Setting;
use crate::api::progress::{Observation, Phase, Verdict};

/// One workload and its observer.
///
/// Every observation is judged twice, whole and condensed, and the two must agree.
struct Story {
    workload: Value,
    related: Vec<Value>,
    /// Whether the observer sees the new ReplicaSet, or only the status.
    with_replica_sets: bool,
    resumed: bool,
    state: Option<String>,
}

impl Story {
    fn new(workload: Value, with_replica_sets: bool) -> Self {
        Self { workload, related: Vec::new(), with_replica_sets, resumed: false, state: None }
    }

    /// A canary of 100 replicas on its first step, with none of its 10 new pods up.
    fn canary(with_replica_sets: bool) -> Self {
        let steps = json!([
            {"setWeight": 10}, {"pause": {}}, {"setWeight": 50}, {"analysis": {"templates": []}},
            {"experiment": {"templates": []}},
        ]);
        let rollout = json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout",
            "metadata": {"name": "web", "namespace": "shop", "uid": "1"},
            "spec": {
                "replicas": 100, "selector": {"matchLabels": {"app": "web"}},
                "template": template("web:2"), "strategy": {"canary": {"steps": steps}},
            },
            "status": {"stableRS": "old", "currentPodHash": "new", "currentStepIndex": 0},
        });
        let mut story = Self::new(rollout, with_replica_sets);
        story.pods((0, 10), (90, 90));
        story
    }

    /// Merges a patch into the workload.
    fn patch(&mut self, patch: Value) -> &mut Self {
        merge(&mut self.workload, patch);
        self
    }

    fn status(&mut self, status: Value) -> &mut Self {
        self.patch(json!({"status": status}))
    }

    /// Sets how many new and old pods are available, out of how many.
    fn pods(&mut self, new: (u32, u32), old: (u32, u32)) -> &mut Self {
        if self.with_replica_sets {
            let hash = self.workload["status"]["currentPodHash"].as_str().unwrap_or("new");
            self.related = vec![self.replica_set("older", 1, old), self.replica_set(hash, 2, new)];
        }
        self.status(
            json!({"replicas": new.1 + old.1, "updatedReplicas": new.1, "availableReplicas": new.0 + old.0}),
        )
    }

    /// The same for the first step of [`Story::canary`].
    fn up(&mut self, available: u32) -> &mut Self {
        self.pods((available, 10), (90, 90))
    }

    fn replica_set(&self, hash: &str, revision: u32, (available, replicas): (u32, u32)) -> Value {
        let kind = &self.workload["kind"];
        let label = if kind == "Rollout" { "rollouts-pod-template-hash" } else { "pod-template-hash" };
        json!({
            "apiVersion": "apps/v1", "kind": "ReplicaSet",
            "metadata": {
                "name": format!("web-{hash}"), "namespace": "shop", "labels": {"app": "web", label: hash},
                "annotations": {"deployment.kubernetes.io/revision": revision.to_string()},
                "ownerReferences": [{"kind": kind, "name": "web", "uid": "1", "controller": true}],
            },
            "spec": {"replicas": replicas},
            "status": {"replicas": replicas, "availableReplicas": available},
        })
    }

    fn at(&mut self, minutes: i64) -> Verdict {
        self.at_second(minutes * 60)
    }

    fn at_second(&mut self, seconds: i64) -> Verdict {
        let settings = [Setting { name: "resumed".to_owned(), value: self.resumed.to_string() }];
        let judge = |text: &dyn Fn(&Value) -> Option<String>| {
            let observation = Observation {
                time: second(seconds),
                workload: text(&self.workload).unwrap(),
                related: self.related.iter().filter_map(text).collect(),
            };
            step(self.state.as_deref(), &observation, &settings).unwrap()
        };
        let whole = judge(&|object| Some(object.to_string()));
        assert_eq!(whole, judge(&|object| Some(condense(&object.to_string()).unwrap()?.json)));
        self.state = Some(whole.state);
        whole.verdict
    }

    #[track_caller]
    fn is(&mut self, minutes: i64, phase: Phase) -> &mut Self {
        let verdict = self.at(minutes);
        assert_eq!(verdict.phase, phase, "{}", verdict.reason);
        self
    }

    #[track_caller]
    fn is_stalled(&mut self, minutes: i64, since: i64) -> &mut Self {
        let verdict = self.at(minutes);
        assert_eq!(
            (verdict.phase, verdict.since),
            (Phase::Stalled, Some(minute(since))),
            "{}",
            verdict.reason
        );
        self
    }
}

/// Tells a story with ReplicaSets, and again from the status alone.
fn either_way(start: fn(bool) -> Story, tell: impl Fn(&mut Story)) {
    tell(&mut start(true));
    tell(&mut start(false));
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
