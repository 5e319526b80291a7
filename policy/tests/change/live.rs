//! A change over what a cluster holds.

use serde_json::{Value, json};

use crate::objects::{IMAGE, Objects, rollout};

/// With a ReplicaSet called `hash` for the Rollout's template and this image.
fn with_revision(objects: &Objects, hash: &str, number: u32, image: &str, pods: u32) -> Objects {
    let owner = json!([{"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "checkout"}]);
    objects
        .with(
            "apps/v1",
            "ReplicaSet",
            hash,
            json!({"replicas": pods, "template": objects.get("checkout", "/spec/template")}),
        )
        .set(hash, IMAGE, image)
        .set(hash, "/spec/template/metadata/labels/rollouts-pod-template-hash", hash)
        .set(hash, "/spec/template/spec/dnsPolicy", "ClusterFirst")
        .set(hash, "/metadata/labels/rollouts-pod-template-hash", hash)
        .set(hash, "/metadata/annotations/rollout.argoproj.io~1revision", number.to_string())
        .set(hash, "/metadata/creationTimestamp", format!("2026-03-0{number}T09:00:00Z"))
        .set(hash, "/metadata/ownerReferences", owner)
}

/// The manifests once they are applied, with all that the server and the controller add.
fn at_rest() -> Objects {
    let objects = rollout()
        .set("checkout", "/status", json!({"stableRS": "one", "currentPodHash": "one"}))
        .set("checkout", "/metadata/annotations/rollout.argoproj.io~1revision", "2")
        .set("checkout", "/spec/restartAt", "2026-03-02T09:00:00Z")
        .set("checkout", "/spec/template/spec/containers/0/ports/0/protocol", "TCP")
        .unset("keys", "/stringData")
        .set("keys", "/data/password", "Zmlyc3QtcGFzc3dvcmQ=")
        .set("keys", "/type", "Opaque")
        .set("stable", "/spec/clusterIP", "10.0.0.7")
        .set("stable", "/spec/clusterIPs", json!(["10.0.0.7"]))
        .set("stable", "/spec/ipFamilies", json!(["IPv4"]))
        .set("stable", "/spec/ipFamilyPolicy", "SingleStack")
        .set("stable", "/spec/selector/rollouts-pod-template-hash", "one")
        .set("stable", "/metadata/annotations/argo-rollouts.argoproj.io~1managed-by-rollouts", "checkout")
        .unset("mesh", "/spec/http/1/route/1/weight");
    with_revision(&objects, "one", 2, "checkout:1", 10).live()
}

/// At the second step of a release of `checkout:2`.
pub fn under_way() -> Objects {
    let testers = json!({"name": "testers", "route": [{"destination": {"host": "canary"}, "weight": 100}]});
    let objects = at_rest()
        .set("checkout", IMAGE, "checkout:2")
        .set(
            "checkout",
            "/status",
            json!({"stableRS": "one", "currentPodHash": "two", "currentStepIndex": 1, "replicas": 12}),
        )
        .set("canary", "/spec/selector/rollouts-pod-template-hash", "two")
        .set("mesh", "/spec/http/1/route/0/weight", 80)
        .set("mesh", "/spec/http/1/route/1/weight", 20);
    let routes = json!([testers, objects.get("mesh", "/spec/http/0"), objects.get("mesh", "/spec/http/1")]);
    with_revision(&objects.set("mesh", "/spec/http", routes), "two", 3, "checkout:2", 2).live()
}

#[test]
fn what_the_server_and_the_controller_wrote_is_no_change() {
    assert_eq!(at_rest().to(&rollout()), None);
    assert_eq!(under_way().to(&rollout().set("checkout", IMAGE, "checkout:2")), None);
    assert_eq!(at_rest().without("keys").to(&rollout()), None);
}

#[test]
fn an_edit_shows_through_them() {
    let manifests = rollout().set("checkout", IMAGE, "checkout:2");
    for (name, pointer, value, effect) in [
        ("checkout", IMAGE, json!("checkout:3"), "starts"),
        ("checkout", "/spec/strategy/canary/steps/0/setWeight", json!(10), "starts"),
        ("checkout", IMAGE, json!("checkout:1"), "direct"),
        ("checkout", "/spec/progressDeadlineAbort", Value::Null, "settings"),
        ("mesh", "/spec/http/1/timeout", json!("1s"), "direct"),
        ("canary", "/spec/sessionAffinity", json!("ClientIP"), "direct"),
        ("keys", "/stringData/password", json!("other"), "direct"),
    ] {
        assert_eq!(under_way().effect(&manifests.set(name, pointer, value)), effect, "{name} {pointer}");
    }
}

#[test]
fn only_a_field_that_was_applied_is_removed() {
    let annotation = "/spec/template/metadata/annotations/injected";
    let owning = |manager: &str| {
        let fields = json!({"f:spec": {"f:template": {"f:metadata": {"f:annotations": {"f:injected": {}}}}}});
        let ours =
            json!({"manager": "argocd", "operation": "Apply", "fieldsV1": {"f:spec": {"f:replicas": {}}}});
        let theirs = json!({"manager": manager, "operation": "Update", "fieldsV1": fields});
        let applied = json!({"manager": manager, "operation": "Apply", "fieldsV1": fields});
        let entries = if manager == "argocd" { json!([applied]) } else { json!([ours, theirs]) };
        at_rest().without("one").set("checkout", annotation, "a").set(
            "checkout",
            "/metadata/managedFields",
            entries,
        )
    };
    assert_eq!(
        [owning("reloader").effect(&rollout()), owning("argocd").effect(&rollout())],
        ["untouched", "starts"]
    );
}

#[test]
fn the_size_that_an_autoscaler_chose_is_no_change_and_is_planned_for() {
    let target = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "checkout"});
    let scaled = |objects: Objects| {
        objects.with(
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            "scaler",
            json!({"scaleTargetRef": target, "maxReplicas": 20}),
        )
    };
    let live = scaled(at_rest().set("checkout", "/spec/replicas", 17));
    assert_eq!(live.effect(&scaled(rollout())), "untouched");
    let next = scaled(rollout()).unset("checkout", "/spec/replicas").set("checkout", IMAGE, "checkout:2");
    assert_eq!(live.to(&next).unwrap().plan.unwrap().replicas, 17);
}

#[test]
fn a_rollback_within_the_window_skips_the_steps() {
    let live = with_revision(&at_rest(), "zero", 1, "checkout:0", 0);
    let back = rollout().set("checkout", IMAGE, "checkout:0");
    assert_eq!(live.effect(&back), "starts");
    assert_eq!(live.effect(&back.set("checkout", "/spec/rollbackWindow/revisions", 1)), "direct");
}
