//! The example controller, against a real API server.

use std::fs;
use std::process::Child;

use policies_tests::cluster::{Cluster, wait_until};
use policies_tests::{binary, repository};
use serde_json::{Value, json};

struct Controller(Child);

impl Controller {
    /// Starts it with only the permissions that its page lists.
    fn start(cluster: &Cluster) -> Self {
        let path = binary().with_file_name("examples").join("controller");
        assert!(path.exists(), "run `cargo build --workspace --examples` first");
        let rules = json!([
            {"apiGroups": ["argoproj.io"], "resources": ["rollouts"], "verbs": ["list", "watch"]},
            {"apiGroups": ["apps"], "resources": ["replicasets"], "verbs": ["list", "watch"]},
            {"apiGroups": ["gateway.networking.k8s.io"], "resources": ["httproutes"], "verbs": ["list", "patch"]},
        ]);
        let kubeconfig = cluster.kubeconfig_allowing("controller", rules);
        Self(cluster.command(path).env("KUBECONFIG", kubeconfig).spawn().unwrap())
    }
}

impl Drop for Controller {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn the_example_controller_moves_a_route_through_a_release() {
    let cluster = Cluster::shared();
    let api = cluster.api();
    let mut list: Value =
        serde_json::from_slice(&fs::read(repository("sdk/testdata/release.json")).unwrap()).unwrap();
    let [rollout, mut stable, mut canary, route]: [Value; 4] =
        serde_json::from_value(list["items"].take()).unwrap();

    let uid = api.create(&rollout).unwrap()["metadata"]["uid"].take();
    api.merge_status(&rollout, &rollout["status"]).unwrap();
    for replica_set in [&mut stable, &mut canary] {
        replica_set["metadata"]["ownerReferences"][0]["uid"] = uid.clone();
        api.create(replica_set).unwrap();
    }
    api.create(&route).unwrap();

    // There is no kubelet, so the test says when pods are ready.
    let make_pods_ready = || {
        let ready = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
        for mut pod in api.list("v1", "Pod").unwrap() {
            (pod["apiVersion"], pod["kind"]) = ("v1".into(), "Pod".into());
            api.merge_status(&pod, &ready).unwrap();
        }
    };
    let expect_weights = |stable: u32, canary: u32| {
        wait_until(&format!("the route has weights {stable} and {canary}"), || {
            make_pods_ready();
            let route = api.get("gateway.networking.k8s.io/v1", "HTTPRoute", "checkout").unwrap();
            let backends = &route["spec"]["rules"][0]["backendRefs"];
            backends[0]["weight"] == stable && backends[1]["weight"] == canary
        });
    };

    let _controller = Controller::start(&cluster);
    expect_weights(80, 20);

    api.merge(&canary, "test", &json!({"spec": {"replicas": 5}})).unwrap();
    api.merge_status(&rollout, &json!({"currentStepIndex": 2})).unwrap();
    expect_weights(50, 50);

    api.merge_status(&rollout, &json!({"abort": true})).unwrap();
    expect_weights(100, 0);
}
