//! A workload that a test changes, and what is said of it.

use super::*;

/// One workload and its observer.
///
/// Every observation is judged twice, whole and condensed, and the two must agree.
pub struct Story {
    pub workload: Value,
    pub related: Vec<Value>,
    /// Whether the observer sees the new ReplicaSet, or only the status.
    pub with_replica_sets: bool,
    pub resumed: bool,
    /// The settings of a gate.
    pub goal: Vec<(&'static str, &'static str)>,
    pub state: Option<String>,
}

impl Story {
    pub fn new(workload: Value, with_replica_sets: bool) -> Self {
        Self {
            workload,
            related: Vec::new(),
            with_replica_sets,
            resumed: false,
            goal: Vec::new(),
            state: None,
        }
    }

    /// A canary of 100 replicas on its first step, with none of its 10 new pods up.
    pub fn canary(with_replica_sets: bool) -> Self {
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
    pub fn patch(&mut self, patch: Value) -> &mut Self {
        merge(&mut self.workload, patch);
        self
    }

    pub fn status(&mut self, status: Value) -> &mut Self {
        self.patch(json!({"status": status}))
    }

    /// Sets how many new and old pods are available, out of how many.
    pub fn pods(&mut self, new: (u32, u32), old: (u32, u32)) -> &mut Self {
        if self.with_replica_sets {
            let hash = self.workload["status"]["currentPodHash"].as_str().unwrap_or("new");
            self.related = vec![self.replica_set("older", 1, old), self.replica_set(hash, 2, new)];
        }
        self.status(
            json!({"replicas": new.1 + old.1, "updatedReplicas": new.1, "availableReplicas": new.0 + old.0}),
        )
    }

    /// The same for the first step of [`Story::canary`].
    pub fn up(&mut self, available: u32) -> &mut Self {
        self.pods((available, 10), (90, 90))
    }

    pub fn replica_set(&self, hash: &str, revision: u32, (available, replicas): (u32, u32)) -> Value {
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

    pub fn at(&mut self, minutes: i64) -> Verdict {
        self.at_second(minutes * 60)
    }

    pub fn at_second(&mut self, seconds: i64) -> Verdict {
        self.ruling(seconds).outcome.verdict
    }

    pub fn ruling(&mut self, seconds: i64) -> Ruling {
        let resumed = ("resumed", if self.resumed { "true" } else { "false" });
        let settings = self.goal.iter().chain([&resumed]);
        let settings: Vec<_> =
            settings.map(|&(name, value)| Setting { name: name.into(), value: value.into() }).collect();
        let judge = |text: &dyn Fn(&Value) -> Option<String>| {
            gate(self.state.as_deref(), &self.observation(seconds, text), &settings).unwrap()
        };
        let whole = judge(&|object| Some(object.to_string()));
        assert_eq!(whole, judge(&|object| Some(condense(&object.to_string()).unwrap()?.json)));
        if self.goal.is_empty() {
            let observation = self.observation(seconds, &|object| Some(object.to_string()));
            assert_eq!(step(self.state.as_deref(), &observation, &settings).unwrap(), whole.outcome);
        }
        self.state = Some(whole.outcome.state.clone());
        whole
    }

    /// One look, with no state.
    pub fn account(&self, minutes: i64) -> Account {
        explain(None, &self.observation(minutes * 60, &|object| Some(object.to_string())), &[]).unwrap()
    }

    pub fn observation(&self, seconds: i64, text: &dyn Fn(&Value) -> Option<String>) -> Observation {
        let related = self.related.iter().filter_map(text).collect();
        Observation { time: second(seconds), workload: text(&self.workload).unwrap(), related }
    }

    #[track_caller]
    pub fn decides(&mut self, minutes: i64, decision: Decision) -> &mut Self {
        let ruling = self.ruling(minutes * 60);
        assert_eq!(ruling.decision, decision, "{}", ruling.outcome.verdict.reason);
        self
    }

    #[track_caller]
    pub fn says(&mut self, minutes: i64, words: &str) -> &mut Self {
        let reason = self.at(minutes).reason;
        assert!(reason.contains(words), "{reason}");
        self
    }

    #[track_caller]
    pub fn is(&mut self, minutes: i64, phase: Phase) -> &mut Self {
        let verdict = self.at(minutes);
        assert_eq!(verdict.phase, phase, "{}", verdict.reason);
        self
    }

    #[track_caller]
    pub fn is_stalled(&mut self, minutes: i64, since: i64) -> &mut Self {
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
