//! Releases whose pod template is in a Deployment: a `workloadRef`, and Flagger's Canaries.

use policies_tests::cluster::wait_until;

use super::*;

fn idle_deployment(cluster: &Cluster, name: &str) -> Value {
    let spec = json!({"replicas": 0, "selector": {"matchLabels": {"app": name}}, "template": template(name)});
    cluster
        .api()
        .create(
            &json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}),
        )
        .unwrap()
}

fn set_image(cluster: &Cluster, name: &str, image: &str) {
    cluster.kubectl(&["set", "image", &format!("deployment/{name}"), &format!("app={image}")]);
}

pub fn canary(cluster: &Cluster, phase: &str) -> Value {
    ["web", "web-primary"].iter().for_each(|name| drop(idle_deployment(cluster, name)));
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let spec = json!({"targetRef": target, "service": {"port": 80}, "analysis": {"interval": "1m", "iterations": 3, "threshold": 1}});
    let metadata = json!({"name": "shop", "labels": {"team": "a"}});
    let manifest =
        json!({"apiVersion": "flagger.app/v1beta1", "kind": "Canary", "metadata": metadata, "spec": spec});
    let canary = cluster.api().create(&manifest).unwrap();
    cluster.api().merge_status(&canary, &json!({"phase": phase})).unwrap();
    canary
}

#[test]
fn a_gate_waits_until_the_controller_has_seen_the_workload_ref() {
    let cluster = Cluster::shared();
    let rollout = Rollout::create(&cluster, "web", 3600);
    idle_deployment(&cluster, "lent");
    rollout.set_spec(json!({"template": null, "workloadRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "lent"}}));
    rollout.set_status(json!({"workloadObservedGeneration": "1"}));
    rollout.complete();
    set_image(&cluster, "lent", "web:3");

    let mut gates = ["web", "deployment/lent"].map(|name| Watcher::start(&cluster, name));
    gates.iter().for_each(|gate| drop(gate.says("web", json!({"verdict": "progressing"}))));
    wait_until("Kubernetes has numbered the revision", || {
        cluster.get("deployment/lent")["metadata"]["annotations"]["deployment.kubernetes.io/revision"] == "2"
    });
    let generation = cluster.get("deployment/lent")["metadata"]["generation"].to_string();
    rollout.set_status(json!({"workloadObservedGeneration": generation}));
    assert_eq!(gates.each_mut().map(Watcher::exit_code), [Some(0); 2]);
}

#[test]
fn a_gate_on_a_canary_or_its_target_follows_the_next_release_to_its_end() {
    let cluster = Cluster::shared();
    let canary = canary(&cluster, "Succeeded");
    assert_eq!(Watcher::start(&cluster, "canary/shop").exit_code(), Some(0));

    set_image(&cluster, "web", "web:3");
    let mut gates = ["canary/shop", "deployment/web"].map(|name| Watcher::start(&cluster, name));
    gates.iter().for_each(|gate| drop(gate.says("shop", json!({"verdict": "progressing"}))));
    cluster.api().merge_status(&canary, &json!({"phase": "Failed", "lastAppliedSpec": "b"})).unwrap();
    assert_eq!(gates.each_mut().map(Watcher::exit_code), [Some(1); 2]);
}

#[test]
fn among_many_a_canary_stalls_in_the_place_of_its_deployments() {
    let cluster = Cluster::shared();
    let canary = canary(&cluster, "Succeeded");
    let watchers = ["--abort", "--selector team=a"].map(|flags| Watcher::start(&cluster, flags));
    set_image(&cluster, "web", "web:3");
    watchers.iter().for_each(|watcher| drop(watcher.says("shop", json!({"verdict": "progressing"}))));
    let soon = json!({"spec": {"progressDeadlineSeconds": 1, "analysis": {"interval": "1s"}}});
    cluster.api().merge(&canary, "test", &soon).unwrap();
    for watcher in &watchers {
        watcher.says("shop", json!({"verdict": "stalled"}));
        assert!(watcher.lines().iter().all(|line| line["object"]["kind"] == "Canary"));
    }
    wait_until("the stall is recorded", || events(&cluster, "shop") == ["ReleaseStalled"]);
}
