//! The `running/` rules, with both revisions at hand.

use rollguard_policy::api::validate::Severity::{self, Error, Warning};
use serde_json::json;

use crate::objects::{Objects, rollout};

const REFERENCE: &str = "/spec/template/spec/containers/0/env/0/valueFrom/configMapKeyRef";

#[track_caller]
fn assert_finds(before: &Objects, after: &Objects, expected: &[(&str, Severity)]) {
    let findings = before.to(after).unwrap().findings;
    let found =
        findings.iter().map(|finding| (finding.rule.trim_start_matches("running/"), finding.severity));
    assert_eq!(Vec::from_iter(found), expected, "{findings:#?}");
}

#[test]
fn a_key_that_the_stable_pods_need() {
    let renamed =
        rollout().set("settings", "/data/log", "info").set("checkout", &format!("{REFERENCE}/key"), "log");
    assert_finds(&rollout(), &renamed, &[]);
    assert_finds(&rollout(), &renamed.unset("settings", "/data/level"), &[("dependency-removed", Error)]);
    assert_finds(
        &rollout(),
        &rollout().set("settings", "/data/level", "debug"),
        &[("config-edited", Warning)],
    );

    let optional = rollout().set("checkout", &format!("{REFERENCE}/optional"), true);
    assert_finds(&optional, &optional.unset("settings", "/data/level"), &[("config-edited", Warning)]);
}

#[test]
fn a_config_map_that_is_deleted_or_replaced() {
    assert_finds(&rollout(), &rollout().without("settings"), &[("dependency-removed", Error)]);
    let replaced =
        rollout().set("checkout", &format!("{REFERENCE}/name"), "v2").set("settings", "/metadata/name", "v2");
    assert_finds(&rollout(), &replaced, &[("dependency-removed", Warning)]);
    assert_eq!(rollout().effect(&replaced), "starts");
    let kept =
        rollout().set("settings", "/metadata/annotations/argocd.argoproj.io~1sync-options", "PruneLast=true");
    assert_finds(&kept, &replaced, &[]);
}

#[test]
fn a_deleted_template_or_service_gets_the_rollout_rejected() {
    for name in ["success", "canary", "mesh"] {
        assert_finds(&rollout(), &rollout().without(name), &[("dependency-removed", Error)]);
        assert_eq!(rollout().effect(&rollout().without(name)), "refused");
    }
}

#[test]
fn a_selector_that_moves_with_the_labels() {
    let relabelled = rollout().set("checkout", "/spec/template/metadata/labels/team", "payments");
    let both = relabelled.set("stable", "/spec/selector/team", "payments");
    assert_finds(&rollout(), &both, &[("selector-drops-pods", Error)]);
    assert_eq!(rollout().effect(&both), "direct");
    assert_finds(&rollout(), &relabelled.unset("stable", "/spec/selector/team"), &[]);
    // The canary Service is for the new pods.
    let loose = rollout().unset("stable", "/spec/selector/team");
    assert_finds(
        &loose,
        &relabelled.unset("stable", "/spec/selector/team").set("canary", "/spec/selector/team", "payments"),
        &[],
    );
}

#[test]
fn a_target_port_that_moves_with_the_container() {
    let to = |port| rollout().set("stable", "/spec/ports/0/targetPort", port);
    assert_finds(&rollout(), &to(json!("web")), &[("target-port-missing", Error)]);
    assert_finds(&rollout(), &to(json!(9090)), &[("target-port-missing", Warning)]);
    assert_finds(&rollout(), &to(json!(8080)), &[]);
}

#[test]
fn a_migration_keeps_the_size() {
    let migrated = rollout().lent(24).set("checkout", "/spec/workloadRef/scaleDown", "onsuccess");
    let before = migrated.without("checkout");
    assert_finds(&before, &migrated.unset("checkout", "/spec/replicas"), &[("migration-shrinks", Error)]);
    assert_finds(&before, &migrated, &[("migration-shrinks", Warning)]);
    assert_finds(&before, &migrated.set("checkout", "/spec/replicas", 20), &[]);
    // The Deployment is deleted, and the Rollout has the template.
    assert_finds(&before, &rollout().unset("checkout", "/spec/replicas"), &[("migration-shrinks", Error)]);
}
