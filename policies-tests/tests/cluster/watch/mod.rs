//! `rollguard watch`. No Argo Rollouts controller runs here, so the tests write each status.
//!
//! A test that must not see a stall too soon starts with a long deadline and shortens it later.

mod abort;
mod fleet;
mod gate;
mod lenders;
mod why;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};

use policies_tests::cluster::{Cluster, wait_for};
use serde_json::{Value, json};

const SECRET: &str = "hunter2";

/// With its managed fields this makes an object of about 7 KB, as real ones are.
fn template(name: &str) -> Value {
    let env: Vec<_> =
        (0..60).map(|number| json!({"name": format!("SETTING_{number}"), "value": SECRET})).collect();
    json!({
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "app", "image": "web:2", "env": env}]},
    })
}

/// A canary of 100 replicas on its first step, with none of its 10 new pods up.
struct Rollout<'a> {
    cluster: &'a Cluster,
    object: Value,
}

impl<'a> Rollout<'a> {
    fn create(cluster: &'a Cluster, name: &str, deadline_seconds: u32) -> Self {
        let manifest = json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": name, "labels": {"app": name}},
            "spec": {
                "replicas": 100, "progressDeadlineSeconds": deadline_seconds,
                "selector": {"matchLabels": {"app": name}}, "template": template(name),
                "strategy": {"canary": {"steps": [{"setWeight": 10}, {"pause": {}}]}},
            },
        });
        let rollout = Self { cluster, object: cluster.api().create(&manifest).unwrap() };
        rollout.set_status(json!({
            "stableRS": "old", "currentPodHash": "new", "currentStepIndex": 0,
            "replicas": 100, "updatedReplicas": 10, "availableReplicas": 90,
        }));
        rollout
    }

    fn set_status(&self, status: Value) {
        self.cluster.api().merge_status(&self.object, &status).unwrap();
    }

    fn set_spec(&self, spec: Value) {
        self.cluster.api().merge(&self.object, "test", &json!({"spec": spec})).unwrap();
    }

    fn set_new_pods_up(&self, pods: u32) {
        self.set_status(json!({"availableReplicas": 90 + pods}));
    }

    fn complete(&self) {
        self.set_status(json!({"stableRS": "new", "currentStepIndex": 2, "updatedReplicas": 100, "availableReplicas": 100}));
    }

    fn is_aborted(&self) -> bool {
        let name = self.object["metadata"]["name"].as_str().unwrap();
        self.cluster.api().get("argoproj.io/v1alpha1", "Rollout", name).unwrap()["status"]["abort"] == true
    }
}

/// A running `rollguard watch --format json-lines`, which is killed when it is dropped.
struct Watcher {
    process: Child,
    output: PathBuf,
}

impl Watcher {
    fn start(cluster: &Cluster, flags: &str) -> Self {
        Self::start_with(cluster, cluster.rollguard(), flags)
    }

    fn start_with(cluster: &Cluster, mut command: Command, flags: &str) -> Self {
        let (file, output): (File, _) =
            tempfile::NamedTempFile::new_in(cluster.folder()).unwrap().keep().unwrap();
        command.args(["watch", "--format=json-lines"]).args(flags.split_whitespace()).stdout(file);
        Self { process: command.spawn().unwrap(), output }
    }

    fn lines(&self) -> Vec<Value> {
        let text = fs::read_to_string(&self.output).unwrap();
        let whole = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole.map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Waits until its latest line about a workload has these fields.
    #[track_caller]
    fn says(&self, name: &str, fields: Value) -> Value {
        wait_for(&format!("{name} has {fields}"), || {
            let latest = self.lines().into_iter().rfind(|line| line["object"]["name"] == name)?;
            fields.as_object().unwrap().iter().all(|(key, value)| latest[key] == *value).then_some(latest)
        })
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    #[track_caller]
    fn exit_code(&mut self) -> Option<i32> {
        wait_for("the watcher exits", || self.process.try_wait().unwrap()).code()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

/// The reasons of rollguard's Events about a workload, in alphabetical order.
fn events(cluster: &Cluster, name: &str) -> Vec<String> {
    let mut events = cluster.api().list("v1", "Event").unwrap();
    events.retain(|event| {
        event["source"]["component"] == "rollguard" && event["involvedObject"]["name"] == name
    });
    let mut reasons: Vec<_> =
        events.iter().map(|event| event["reason"].as_str().unwrap().to_owned()).collect();
    reasons.sort();
    reasons
}

fn leases(cluster: &Cluster) -> Vec<Value> {
    cluster.api().list("coordination.k8s.io/v1", "Lease").unwrap()
}
