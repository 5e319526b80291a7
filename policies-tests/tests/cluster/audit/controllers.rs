//! Versions and plugins come from the cluster.

use policies_tests::cluster::Cluster;
use policies_tests::samples::{argo_controller, argo_plugins, rollout, with_tcp_route};
use serde_json::json;

use super::{findings, rollguard};

/// A controller is seen from every namespace, so no other test may run until it is gone.
struct Installed(Cluster);

impl Drop for Installed {
    fn drop(&mut self) {
        let _ = self.0.try_kubectl(&["delete", "deployments,configmaps", "--all"], "");
    }
}

#[test]
fn the_installed_release_decides_and_is_named() {
    let Installed(cluster) = &Installed(Cluster::exclusive());
    cluster.apply(&with_tcp_route());
    let unknown = rollguard(cluster, "upgrade --to 1.6");
    assert!(unknown.code == 2 && unknown.stderr.contains("give `--from VERSION`"), "{unknown:#?}");
    assert!(rollguard(cluster, "check").stdout.contains("the default, since its Deployment was not found"));

    cluster.apply(&argo_controller("v1.3.0").to_string());
    let today = rollguard(cluster, "check");
    let said =
        format!("Argo Rollouts 1.3.0, from Deployment {}/my-argo-rollouts. No plugins.", cluster.namespace());
    assert!(today.code == 0 && today.stdout.contains(&said), "{today:#?}");
    let stated = rollguard(cluster, "check --argo-version 1.6");
    assert!(stated.code == 1 && stated.stdout.contains("my-argo-rollouts runs 1.3.0"), "{stated:#?}");

    let upgrade = rollguard(cluster, "upgrade --to chart-2.34.3 --format=json");
    assert_eq!(findings(&upgrade), ["error istio/unrelated-route VirtualService/checkout"]);
    let release = &upgrade.json()["releases"][0];
    assert_eq!(json!([upgrade.code, release["from"], release["effect"]]), json!([1, "1.3.0", "rejected"]));
}

#[test]
fn a_plugin_must_be_registered() {
    let Installed(cluster) = &Installed(Cluster::exclusive());
    cluster.apply(&rollout("20").replace("pause: {duration: 5m}", "plugin: {name: example/gate}"));
    assert_eq!(rollguard(cluster, "check").code, 0);
    cluster.apply(&argo_controller("v1.9.1").to_string());
    let missing = rollguard(cluster, "check --format=json");
    assert_eq!(findings(&missing), ["error reference/plugin-not-registered Rollout/checkout"]);

    cluster.apply(
        &argo_plugins("- name: example/gate\n  location: https://user:hunter2@example.com/gate").to_string(),
    );
    let run = rollguard(cluster, "check --format=json");
    assert_eq!((run.code, &run.json()["controllers"][0]["plugins"]), (0, &json!(["example/gate"])));
    assert!(!run.stdout.contains("hunter2"));
}
