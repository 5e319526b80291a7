//! Flagger's triggers.

use serde_json::{Value, json};

use crate::objects::{IMAGE, Objects, flagger};

const TRACKING: &str = "/metadata/annotations/flagger.app~1config-tracking";

#[test]
fn each_field_has_its_effect() {
    flagger().assert_effects(&[
        ("web", IMAGE, json!("web:2"), "starts"),
        ("web", "/spec/replicas", json!(6), "settings"),
        ("web", "/spec/selector/matchLabels/tier", json!("front"), "refused"),
        ("settings", "/data/unread", json!("b"), "starts"),
        ("settings", "/data/level", Value::Null, "starts"),
        ("settings", "/binaryData/logo", json!("YQ=="), "settings"),
        ("settings", "/metadata/labels/team", json!("retail"), "untouched"),
        ("settings", TRACKING, json!("disabled"), "starts"),
        ("scaler", "/spec/maxReplicas", json!(9), "settings"),
        ("checkout", "/spec/service/timeout", json!("5s"), "direct"),
        ("checkout", "/spec/analysis/threshold", json!(3), "settings"),
    ]);
    assert!(flagger().to(&flagger().set("web", IMAGE, "web:2")).unwrap().plan.is_some());
}

#[test]
fn the_primary_shares_what_is_not_tracked() {
    let untracked = flagger().set("settings", TRACKING, "disabled");
    untracked.assert_effects(&[
        ("settings", "/data/level", json!("debug"), "direct"),
        ("settings", "/data/unread", json!("b"), "untouched"),
    ]);
    let rules = |before: &Objects| {
        let found = before.to(&before.set("settings", "/data/level", "debug")).unwrap();
        Vec::from_iter(found.findings.into_iter().map(|finding| finding.rule))
    };
    assert_eq!(rules(&untracked), ["running/config-edited"]);
    assert!(rules(&flagger()).is_empty());
}

#[test]
fn no_canary_runs_when_skipped_or_suspended() {
    for (switch, effect) in [("/spec/skipAnalysis", "direct"), ("/spec/suspend", "settings")] {
        flagger().set("checkout", switch, true).assert_effects(&[("web", IMAGE, json!("web:2"), effect)]);
    }
}

#[test]
fn a_target_that_flagger_scaled_to_zero_is_unchanged() {
    let live = flagger().live().set("web", "/spec/replicas", 0).set(
        "web",
        "/spec/template/spec/dnsPolicy",
        "ClusterFirst",
    );
    assert_eq!(live.effect(&flagger()), "untouched");
    assert_eq!(live.effect(&flagger().set("web", IMAGE, "web:2")), "starts");
}

#[test]
fn removal_says_what_is_left() {
    let reason = |before: Objects| before.to(&before.without("checkout")).unwrap().reason;
    assert!(reason(flagger()).ends_with("the target stays at zero pods"));
    assert!(
        reason(flagger().set("checkout", "/spec/revertOnDeletion", true)).ends_with("back to the target")
    );
}
