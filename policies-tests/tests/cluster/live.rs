//! `--cluster`: where the live state comes from, and what is said when it cannot be had.

use std::fs;

use policies_tests::cluster::{Cluster, wait_until};
use policies_tests::{Run, run};
use serde_json::{Value, json};

fn rollout() -> Value {
    json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "web"},
        "spec": {
            "selector": {"matchLabels": {"app": "web"}},
            "template": {
                "metadata": {"labels": {"app": "web"}},
                "spec": {"containers": [{"name": "app", "image": "web:1"}]},
            },
            "strategy": {"blueGreen": {"activeService": "active"}},
        },
    })
}

fn check(cluster: &Cluster, manifest: &Value, flags: &[&str]) -> Run {
    run(
        cluster.rollguard().args(["check", "-", "--cluster", "--format=json"]).args(flags),
        &manifest.to_string(),
    )
}

#[test]
fn references_are_looked_up_in_the_contexts_namespace() {
    let cluster = Cluster::shared();
    let misses_service = || {
        let findings = check(&cluster, &rollout(), &[]).findings();
        findings.iter().any(|finding| finding["rule"] == "reference/not-found")
    };
    assert!(misses_service());
    cluster.apply(
        "{apiVersion: v1, kind: Service, metadata: {name: active}, spec: {selector: {app: web}, ports: [{port: 80}]}}",
    );
    assert!(!misses_service());
}

#[test]
fn an_account_that_may_only_read_its_own_objects_is_enough() {
    let cluster = Cluster::shared();
    let rules = json!([{"apiGroups": ["argoproj.io"], "resources": ["rollouts"], "verbs": ["get"]}]);
    let account = cluster.kubeconfig_allowing("reader", rules);
    let check = |manifest: Value| {
        let mut command = cluster.rollguard();
        run(command.env("KUBECONFIG", &account).args(["check", "-", "--cluster"]), &manifest.to_string())
    };
    wait_until("the role takes effect", || check(rollout()).code != 2);
    assert!(check(rollout()).stderr.contains("going on without Service objects: no access"));

    let refused = check(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}));
    assert_eq!(refused.code, 2);
    assert!(refused.stderr.contains("no access") && refused.stderr.contains("configmaps"), "{refused:?}");
}

#[test]
fn a_missing_crd_is_named() {
    let widget = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "one"}});
    let run = check(&Cluster::shared(), &widget, &[]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("no kind `Widget` in `example.com`; install its CRD"), "{run:?}");
}

#[test]
fn a_name_is_never_read_as_more_of_the_url() {
    let cluster = Cluster::shared();
    for name in ["", "..", "a/b", "a?watch=true", "a b", "ü#"] {
        let run = check(
            &cluster,
            &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}),
            &[],
        );
        assert_eq!(run.code, 0, "{name}: {run:?}");
    }
}

#[test]
fn the_context_can_be_chosen_and_its_faults_are_explained() {
    let cluster = Cluster::shared();
    let mut config: Value = serde_json::from_slice(&fs::read(cluster.kubeconfig()).unwrap()).unwrap();
    let sound = config["contexts"][0].clone();
    let mut expired = sound.clone();
    (expired["name"], expired["context"]["user"]) = (json!("expired"), json!("expired"));
    config["users"].as_array_mut().unwrap().push(json!({"name": "expired", "user": {"token": "hunter2"}}));
    (config["contexts"], config["current-context"]) = (json!([sound, expired]), json!("expired"));
    fs::write(cluster.kubeconfig(), config.to_string()).unwrap();

    assert_ne!(check(&cluster, &rollout(), &["--context", sound["name"].as_str().unwrap()]).code, 2);
    let fails_with = |flags: &[&str], message: &str| {
        let run = check(&cluster, &rollout(), flags);
        assert!(run.code == 2 && run.stderr.contains(message) && !run.stderr.contains("hunter2"), "{run:?}");
    };
    fails_with(&[], "does not accept the credentials");
    fails_with(&["--context", "typo"], "the kubeconfig has no context `typo`");
    fs::write(cluster.kubeconfig(), "users: [{token: hunter2").unwrap();
    fails_with(&[], "the kubeconfig is not valid");
    fs::remove_file(cluster.kubeconfig()).unwrap();
    fails_with(&[], "cannot read the kubeconfig");
}

#[test]
fn a_sarif_result_about_a_live_object_has_a_file() {
    let cluster = Cluster::shared();
    let both = policies_tests::samples::with_tcp_route();
    let (rollout, routing) = both.split_once("---\n").unwrap();
    cluster.apply(routing);
    let report = run(cluster.rollguard().args(["check", "-", "--cluster", "--format=sarif"]), rollout).json();
    let file = &report["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(file["uri"], "%3Cstdin%3E", "{report}");
}

#[test]
fn a_kubeconfig_is_read_as_kubectl_reads_it() {
    let cluster = Cluster::shared();
    let mut config: Value = serde_json::from_str(&cluster.kubectl(&[
        "config",
        "view",
        "--raw",
        "--minify",
        "--flatten",
        "-o",
        "json",
    ]))
    .unwrap();
    let token = format!("{}\n", config["users"][0]["user"]["token"].as_str().unwrap());
    config["users"][0]["user"] = json!({"tokenFile": "token"});
    let main = config.to_string();
    let sandbox = policies_tests::Sandbox::with(&[
        ("main", &main),
        ("token", &token),
        ("first", "current-context: ''"),
    ]);
    let mut command = sandbox.command("why --cluster");
    let found = run(command.env("KUBECONFIG", "first:absent:main"), "");
    assert_eq!(found.code, 0, "{found:?}");
}
