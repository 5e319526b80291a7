//! With a name: a gate for a pipeline.

use policies_tests::cluster::wait_until;
use policies_tests::run;

use super::*;

#[test]
fn it_passes_a_release_that_completes_and_fails_one_that_is_aborted() {
    let cluster = Cluster::shared();
    let [good, bad] = ["good", "bad"].map(|name| Rollout::create(&cluster, name, 3600));
    let mut gates = ["good", "rollout/bad"].map(|name| Watcher::start(&cluster, name));
    gates[0].says("good", json!({"verdict": "progressing"}));
    good.set_status(json!({"currentStepIndex": 1}));
    gates[0].says("good", json!({"verdict": "waiting"}));
    good.complete();
    bad.set_status(json!({"abort": true}));
    assert_eq!(gates.each_mut().map(Watcher::exit_code), [Some(0), Some(1)]);
}

#[test]
fn it_never_passes_without_a_complete_release() {
    let cluster = Cluster::shared();
    let missing = run(cluster.rollguard().args(["watch", "web"]), "");
    assert!(missing.code == 2 && missing.stderr.contains("there is no Rollout `web`"), "{missing:?}");

    Rollout::create(&cluster, "web", 3600);
    // A run that times out before it has read the cluster exits with 2.
    let late = wait_for("a run reads the cluster in time", || {
        let run = run(
            cluster.rollguard().args(["watch", "web", "--timeout=3s", "--read-only", "--format=json"]),
            "",
        );
        (run.code != 2).then_some(run)
    });
    assert_eq!((late.code, &late.json()["rollouts"][0]["verdict"]), (1, &json!("progressing")));
    assert_eq!(leases(&cluster).len(), 0);

    let mut gates = [(); 2].map(|()| Watcher::start(&cluster, "web"));
    gates.iter().for_each(|gate| drop(gate.says("web", json!({}))));
    gates[0].signal("TERM");
    assert_eq!(gates[0].exit_code(), Some(2));
    cluster.kubectl(&["delete", "rollout", "web"]);
    assert_eq!(gates[1].exit_code(), Some(2));
}

#[test]
fn it_waits_for_its_image_and_can_pass_at_a_manual_pause() {
    let cluster = Cluster::shared();
    let rollout = Rollout::create(&cluster, "web", 3600);
    rollout.complete();
    let mut gate = Watcher::start(&cluster, "web --image web:3 --until-pause");
    gate.says("web", json!({"reason": "waiting for image `web:3`: the pod template has `web:2`"}));

    rollout.set_status(json!({"observedGeneration": "1"}));
    rollout.set_spec(json!({"template": {"spec": {"containers": [{"name": "app", "image": "web:3"}]}}}));
    gate.says("web", json!({"verdict": "progressing"}));
    let pause = json!({"reason": "CanaryPauseStep", "startTime": "2026-03-02T09:00:00Z"});
    rollout.set_status(json!({
        "observedGeneration": "2", "currentPodHash": "newer", "currentStepIndex": 1, "updatedReplicas": 10, "pauseConditions": [pause],
    }));
    assert_eq!(gate.exit_code(), Some(0));
}

/// The ReplicaSet, the Pods and every count come from the real controllers.
#[test]
fn a_deployment_stalls_with_evidence_and_completes_once_mended() {
    let cluster = Cluster::shared();
    let manifest = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
        "spec": {"replicas": 2, "progressDeadlineSeconds": 1, "selector": {"matchLabels": {"app": "web"}}, "template": template("web")},
    });
    cluster.apply(&manifest.to_string());
    let pods = wait_for("two pods", || cluster.api().list("v1", "Pod").ok().filter(|pods| pods.len() == 2));
    let set_pods = |status: Value| {
        for pod in &pods {
            let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": pod["metadata"]});
            cluster.api().merge_status(&pod, &status).unwrap();
        }
    };
    let crashing =
        json!({"name": "app", "restartCount": 4, "state": {"waiting": {"reason": "CrashLoopBackOff"}}});
    set_pods(json!({"phase": "Running", "containerStatuses": [crashing]}));

    let gate = || run(cluster.rollguard().args(["watch", "deployment/web", "--record=history.jsonl"]), "");
    let stalled = gate();
    assert_eq!(stalled.code, 1);
    assert!(
        stalled.stdout.contains("CrashLoopBackOff: 2 pods") && stalled.stdout.contains("8 restarts"),
        "{stalled:?}"
    );
    let replayed = run(cluster.rollguard().args(["progress", "history.jsonl"]), "");
    let (verdict, account) = stalled.stdout.split_once("\n\n").unwrap();
    assert!(replayed.code == 1 && replayed.stdout.starts_with(verdict), "{replayed:?}");
    assert!(
        account.contains(pods[0]["metadata"]["name"].as_str().unwrap()) && account.contains("kubectl logs")
    );
    assert!(!fs::read_to_string(cluster.folder().join("history.jsonl")).unwrap().contains(SECRET));

    set_pods(json!({"conditions": [{"type": "Ready", "status": "True"}]}));
    wait_until("the gate passes", || gate().code == 0);
}

#[test]
fn reading_workloads_and_replica_sets_is_permission_enough() {
    let cluster = Cluster::shared();
    Rollout::create(&cluster, "web", 1);
    let rules = json!([{"apiGroups": ["argoproj.io", "apps"], "resources": ["*"], "verbs": ["get", "list", "watch"]}]);
    let account = cluster.kubeconfig_allowing("reader", rules);
    let run = wait_for("the role takes effect", || {
        Some(run(cluster.rollguard().env("KUBECONFIG", &account).args(["watch", "web"]), ""))
            .filter(|run| run.code != 2)
    });
    assert!(run.code == 1 && run.stdout.contains("is stalled since"), "{run:?}");
    for lost in ["saved state", "the evidence of Pods", "recording Events"] {
        assert_eq!(run.stderr.matches(&format!("going on without {lost}")).count(), 1, "{run:?}");
    }
}
