//! The effects of a change between two sets of manifests.

use rollguard_policy::api::Setting;
use rollguard_policy::api::change::{Request, Revision};
use rollguard_policy::api::validate::Reference;
use rollguard_policy::change;
use serde_json::{Value, json};

use crate::objects::{IMAGE, STEPS, flagger, rollout};

#[test]
fn a_new_pod_template_starts_a_release() {
    let found = rollout().to(&rollout().set("checkout", IMAGE, "checkout:2")).unwrap();
    assert_eq!((&*found.effect, &*found.causes[0].path), ("starts", IMAGE));
    assert_eq!(
        found.reason,
        "a canary release starts: `spec.template.spec.containers[name=app].image` changes from `checkout:1` to `checkout:2`"
    );
    let plan = found.plan.unwrap();
    assert_eq!((plan.peak_pods, plan.open_ended), (20, true));
    assert!(found.findings.is_empty() && found.lost_safeguards.is_empty());
}

#[test]
fn each_field_of_a_rollout_has_its_effect() {
    rollout().assert_effects(&[
        ("checkout", "/spec/template/metadata/annotations/checksum", json!("a"), "starts"),
        ("checkout", "/spec/template/spec/containers/0/env/1", Value::Null, "starts"),
        ("checkout", "/spec/template/spec/containers/0/resources/requests/cpu", json!("0.5"), "untouched"),
        ("checkout", "/spec/template/spec/restartPolicy", json!("Always"), "untouched"),
        ("checkout", "/metadata/labels/helm.sh~1chart", json!("checkout-2"), "untouched"),
        ("checkout", "/spec/replicas", json!(12), "direct"),
        ("checkout", "/spec/restartAt", json!("2026-03-02T09:00:00Z"), "direct"),
        ("checkout", "/spec/strategy/canary/stableMetadata/labels/role", json!("stable"), "direct"),
        ("checkout", "/spec/strategy/canary/canaryMetadata/labels/role", json!("canary"), "settings"),
        ("checkout", "/spec/strategy/canary/steps/0/setWeight", json!(10), "settings"),
        ("checkout", "/spec/revisionHistoryLimit", json!(3), "settings"),
        ("checkout", "/spec/strategy/canary/steps/0/setWeight", json!(150), "refused"),
        ("checkout", "/spec/selector/matchLabels/team", json!("retail"), "refused"),
    ]);
}

#[test]
fn each_object_around_a_rollout_has_its_effect() {
    rollout().assert_effects(&[
        ("settings", "/data/level", json!("debug"), "direct"),
        ("settings", "/data/unread", json!("b"), "untouched"),
        ("keys", "/stringData/added", json!("a"), "direct"),
        ("stable", "/spec/sessionAffinity", json!("ClientIP"), "direct"),
        ("stable", "/spec/type", json!("ClusterIP"), "untouched"),
        ("canary", "/spec/sessionAffinity", json!("ClientIP"), "settings"),
        ("cart", "/spec/sessionAffinity", json!("ClientIP"), "untouched"),
        ("cart", "/spec/selector/app", json!("checkout"), "direct"),
        ("mesh", "/spec/http/1/timeout", json!("1s"), "direct"),
        ("mesh", "/spec/http/0/timeout", json!("1s"), "untouched"),
        ("front", "/spec/rules/0/http/paths/1/path", json!("/shop"), "direct"),
        ("front", "/spec/rules/0/http/paths/0", Value::Null, "untouched"),
        ("front", "/metadata/annotations/nginx.ingress.kubernetes.io~1rewrite-target", json!("/"), "direct"),
        ("front", "/metadata/annotations/argocd.argoproj.io~1sync-wave", json!("1"), "untouched"),
        ("success", "/spec/metrics/0/count", json!(9), "settings"),
    ]);
    let target = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "checkout"});
    let scaled = rollout().with(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "scaler",
        json!({"scaleTargetRef": target, "maxReplicas": 20}),
    );
    assert_eq!(rollout().effect(&scaled), "direct");
    let policy = |app: &str| {
        rollout().with(
            "networking.k8s.io/v1",
            "NetworkPolicy",
            "deny",
            json!({"podSelector": {"matchLabels": {"app": app}}}),
        )
    };
    assert_eq!(
        [rollout().effect(&policy("checkout")), rollout().effect(&policy("cart"))],
        ["direct", "untouched"]
    );
}

#[test]
fn refused_wins_over_direct_and_direct_over_starts() {
    let both = rollout().set("checkout", IMAGE, "checkout:2").set("settings", "/data/level", "debug");
    let found = rollout().to(&both).unwrap();
    assert_eq!(Vec::from_iter(found.causes.iter().map(|cause| &*cause.effect)), ["direct", "starts"]);
    assert!(found.effect == "direct" && found.plan.is_some());

    let immutable = rollout().set("settings", "/immutable", true);
    let found = immutable.to(&both.set("settings", "/immutable", true)).unwrap();
    assert!(found.effect == "refused" && found.plan.is_none());
    assert_eq!((&*found.findings[0].rule, found.findings[0].location.object), ("update/immutable-data", 1));
}

#[test]
fn an_object_that_its_deployer_recreates_is_not_refused() {
    let before = rollout().set("settings", "/immutable", true);
    let before =
        before.with("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux", json!({"force": true}));
    let after = before.set("settings", "/data/level", "debug");
    let owners = Setting { name: "owners".to_owned(), value: format!("1={}", after.0.len() - 1) };
    let request = Request { before: before.revision(), after: after.revision(), settings: vec![owners] };
    assert_eq!(
        [before.effect(&after), change::judge(&request).unwrap().unwrap().effect],
        ["refused", "direct"]
    );
}

#[test]
fn a_release_is_created_and_removed() {
    let none = rollout().without("checkout");
    assert_eq!([none.effect(&rollout()), rollout().effect(&none)], ["created", "removed"]);
    assert_eq!(
        none.effect(&rollout().set("checkout", "/spec/strategy/canary/steps/1/pause/duration", "10min")),
        "refused"
    );
}

#[test]
fn an_old_fault_does_not_make_a_release_touched() {
    let faulty = rollout().set("checkout", "/spec/strategy/canary/steps/0/setWeight", 150);
    assert_eq!(faulty.effect(&faulty.set("cart", "/spec/sessionAffinity", "ClientIP")), "untouched");
}

#[test]
fn with_no_steps_new_pods_are_no_canary() {
    let stepless = rollout().unset("checkout", STEPS);
    assert_eq!(rollout().effect(&stepless.set("checkout", IMAGE, "checkout:2")), "direct");
    let blue_green =
        rollout().set("checkout", "/spec/strategy", json!({"blueGreen": {"activeService": "stable"}}));
    let found = blue_green.to(&blue_green.set("checkout", IMAGE, "checkout:2")).unwrap();
    assert!(found.reason.starts_with("a blue-green release starts"), "{}", found.reason);
}

#[test]
fn a_workload_ref_lends_its_trigger() {
    rollout().lent(0).assert_effects(&[
        ("lender", IMAGE, json!("checkout:2"), "starts"),
        ("lender", "/spec/replicas", json!(3), "direct"),
        ("lender", "/spec/revisionHistoryLimit", json!(3), "untouched"),
        ("settings", "/data/level", json!("debug"), "direct"),
    ]);
    rollout().lent(3).assert_effects(&[("lender", IMAGE, json!("checkout:2"), "direct")]);
    assert_eq!(rollout().lent(0).effect(&rollout()), "settings");
}

#[test]
fn no_value_of_a_secret_or_a_variable_is_printed() {
    let after = rollout().set("keys", "/stringData/password", "second-password").set(
        "checkout",
        "/spec/template/spec/containers/0/env/1/value",
        "second-token",
    );
    let found = rollout().to(&after).unwrap();
    assert_eq!(found.causes[0].description, "the key `password` of Secret `keys` changes");
    let everything = format!("{found:?}");
    for value in ["first-", "second-", "Zmlyc3Qt", "c2Vjb25k"] {
        assert!(!everything.contains(value), "{everything}");
    }
}

#[test]
fn both_sides_must_hold_the_same_release() {
    let refusal = |before: Option<&str>, after: Option<&str>| {
        let side =
            |release: Option<&str>| Revision { release: release.map(str::to_owned), related: Vec::new() };
        change::judge(&Request { before: side(before), after: side(after), settings: Vec::new() })
            .unwrap_err()
            .message
    };
    let ours = rollout().get("checkout", "").to_string();
    assert!(refusal(None, None).starts_with("neither side"));
    assert!(refusal(None, Some("{}")).starts_with("only a Rollout"));
    assert!(refusal(Some(&ours.replace("shop", "other")), Some(&ours)).contains("is not this Rollout"));
}

#[test]
fn the_references_ask_for_every_object_that_is_judged() {
    for objects in [rollout(), rollout().lent(0), flagger()] {
        let of = |object: &Value| change::references(&object.to_string(), &[]).unwrap();
        let asks_for = |reference: &Reference, object: &Value| {
            let target = &reference.target;
            reference.referring_to.is_none()
                && object["kind"] == target.kind
                && target.name.as_ref().is_none_or(|name| object["metadata"]["name"] == *name)
        };
        let mut references = of(&objects.0[0]);
        let followed = objects
            .0
            .iter()
            .filter(|object| references.iter().any(|asked| asked.follow && asks_for(asked, object)));
        let further = Vec::from_iter(followed.flat_map(of));
        references.extend(further);
        for object in &objects.0[1..] {
            assert!(references.iter().any(|reference| asks_for(reference, object)), "{}", object["metadata"]);
        }
    }
}
