//! What may not be read, or is not installed, is named, and the rest is judged.

use policies_tests::cluster::{Cluster, wait_for};
use policies_tests::samples::{WEIGHT_RULE, blue_green, rollout};
use policies_tests::{Run, run};
use serde_json::{Value, json};

use super::{findings, rollguard};

/// An audit by an account that may list Rollouts in its namespace, and do this `too`.
fn audit_allowing(cluster: &Cluster, name: &str, too: &[Value], flags: &[&str]) -> Run {
    let rollouts = json!({"apiGroups": ["argoproj.io"], "resources": ["rollouts"], "verbs": ["list"]});
    let account = cluster.kubeconfig_allowing(name, [&[rollouts], too].concat().into());
    wait_for("the role takes effect", || {
        let mut command = cluster.rollguard();
        command.env("KUBECONFIG", &account).args(["check", "--cluster", "--format=json"]).args(flags);
        Some(run(&mut command, "")).filter(|run| run.code != 2)
    })
}

fn skipped(run: &Run, kind: &str) -> Option<String> {
    let all = run.json()["skipped"].take();
    all.as_array().unwrap().iter().find(|skip| skip["path"] == kind).map(|skip| skip["reason"].to_string())
}

#[test]
fn an_object_that_may_not_be_read_is_not_called_missing() {
    let cluster = Cluster::shared();
    cluster.apply(&format!("{}---\n{}", rollout("120"), blue_green("web")));
    let weight = format!("error {WEIGHT_RULE} Rollout/checkout");

    let blind = audit_allowing(&cluster, "blind", &[], &[]);
    assert_eq!(findings(&blind), [&weight, "note reference/not-found Rollout/web"]);
    for kind in ["Service", "Canary"] {
        assert!(skipped(&blind, kind).is_some_and(|reason| reason.contains("no access")), "{blind:#?}");
    }
    assert_eq!(blind.json()["controllers"][0]["source"], "default");

    let get = json!({"apiGroups": [""], "resources": ["services"], "verbs": ["get"]});
    let getter = audit_allowing(&cluster, "getter", &[get], &[]);
    assert_eq!(findings(&getter), [&weight, "error reference/not-found Rollout/web"]);
    assert_eq!(skipped(&getter, "Service"), None);
}

#[test]
fn all_namespaces_fall_back_to_the_accounts_own() {
    let cluster = Cluster::shared();
    cluster.apply(&rollout("120"));
    let run = audit_allowing(&cluster, "tenant", &[], &["-A"]);
    assert_eq!(findings(&run), [format!("error {WEIGHT_RULE} Rollout/checkout")]);
    let outside = format!("those outside `{}`", cluster.namespace());
    assert!(skipped(&run, "Rollout").is_some_and(|reason| reason.contains(&outside)), "{run:#?}");
}

#[test]
fn a_missing_crd_is_named_if_a_release_needs_it() {
    let cluster = Cluster::shared();
    assert!(!cluster.has_crd("mappings.getambassador.io"));
    let routed =
        "stableService: a\n      canaryService: b\n      trafficRouting: {ambassador: {mappings: [web]}}";
    cluster.apply(&rollout("20").replace("# Go slowly.", routed));
    let run = rollguard(&cluster, "check --format=json");
    assert_eq!(findings(&run), ["error reference/not-found Rollout/checkout"; 3]);
    assert!(skipped(&run, "Mapping").is_some_and(|reason| reason.contains("no CRD")), "{run:#?}");
    assert_eq!(run.json()["skipped"].as_array().unwrap().len(), 1, "{run:#?}");
}
