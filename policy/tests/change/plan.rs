//! `plan` for a release that is rejected, under way, or too large for its quota.

use rollguard_policy::api::InvalidInput;
use rollguard_policy::api::traffic::Release;
use rollguard_policy::traffic;
use serde_json::{Value, json};

use crate::live::under_way;
use crate::objects::{Objects, flagger, rollout};

fn plan(objects: &Objects) -> Result<Release, Box<InvalidInput>> {
    let revision = objects.revision();
    traffic::plan(&revision.release.unwrap(), &revision.related, &[]).map_err(Box::new)
}

/// The action of the stage that `live` is at, in the plan for `manifests`.
fn current(manifests: &Objects, live: &Objects) -> Option<String> {
    let mut revision = manifests.revision();
    revision.related.extend(live.revision().release);
    let (subject, related) = (revision.release.unwrap(), revision.related);
    let index = traffic::current_stage(&subject, &related, &[]).unwrap()?;
    Some(traffic::plan(&subject, &related, &[]).unwrap().stages.remove(index as usize).action)
}

#[test]
fn every_kind_of_rejection_is_refused() {
    assert_eq!(plan(&rollout()).unwrap().notes, [""; 0]);
    let canary = |rest| format!("/spec/strategy/canary/{rest}");
    for (name, pointer, value, rule) in [
        ("checkout", &*canary("steps/0/setWeight"), json!(150), "rollout/set-weight-out-of-range"),
        ("checkout", &canary("steps/1/pause/duration"), json!("10min"), "rollout/invalid-pause-duration"),
        ("checkout", &canary("steps/2/analysis/args"), Value::Null, "analysis/missing-argument"),
        ("checkout", &canary("canaryService"), Value::Null, "routing/missing-service"),
        (
            "checkout",
            &canary("trafficRouting/istio/virtualService/routes/0"),
            json!("other"),
            "routing/route-not-found",
        ),
        ("checkout", "/spec/revisionHistoryLimit", json!("3"), "rollout/wrong-type"),
        ("checkout", "/spec/selector/matchLabels/app", json!("cart"), "rollout/invalid-selector"),
        ("stable", "/spec/selector/team", json!("other"), "service/selector-mismatch"),
        (
            "mesh",
            "/spec/tcp",
            json!([{"route": [{"destination": {"host": "cart"}}]}]),
            "istio/unrelated-route",
        ),
    ] {
        let refusal = plan(&rollout().set(name, pointer, value)).expect_err(rule);
        assert!(refusal.message.ends_with(&format!("({rule})")), "{}", refusal.message);
    }
    let refusal = plan(&flagger().set("checkout", "/spec/provider", "istoi")).unwrap_err();
    assert_eq!(refusal.path, "/spec/provider");
}

#[test]
fn a_bare_strategy_is_planned_unless_a_step_is_invalid() {
    let bare = rollout().unset("checkout", "/spec/template").unset("checkout", "/spec/selector");
    assert!(plan(&bare).unwrap().notes[0].contains("no pod template"));
    assert!(plan(&bare.set("checkout", "/spec/strategy/canary/steps/0/setWeight", 150)).is_err());
}

#[test]
fn the_current_step_is_found() {
    assert_eq!(current(&rollout(), &under_way()).unwrap(), "pause 10m");
    assert_eq!(
        current(&rollout(), &under_way().set("checkout", "/status/currentStepIndex", 4)).unwrap(),
        "promote"
    );
    assert_eq!(current(&rollout(), &under_way().set("checkout", "/status/stableRS", "two")), None);
    assert_eq!(current(&rollout().unset("checkout", "/spec/strategy/canary/steps/0"), &under_way()), None);

    let strategy = json!({"blueGreen": {"activeService": "stable", "autoPromotionEnabled": false}});
    let paused = under_way().set("checkout", "/spec/strategy", strategy.clone()).set(
        "checkout",
        "/status/pauseConditions",
        json!([{}]),
    );
    assert_eq!(
        current(&rollout().set("checkout", "/spec/strategy", strategy), &paused).unwrap(),
        "pause until promoted"
    );

    let weighing =
        flagger().live().set("checkout", "/status", json!({"phase": "Progressing", "canaryWeight": 30}));
    assert_eq!(current(&flagger(), &weighing).unwrap(), "weight 30");
}

#[test]
fn the_peak_is_held_against_each_quota() {
    let notes = |spec: Value, used: Value| {
        let objects =
            rollout().with("v1", "ResourceQuota", "limits", spec).set("limits", "/status/used", used);
        plan(&objects).unwrap().notes.join("\n")
    };
    let cpu = json!({"hard": {"requests.cpu": "12", "limits.memory": "1Gi"}});
    assert_eq!(notes(cpu.clone(), json!({"requests.cpu": "7"})), "");
    assert_eq!(
        notes(cpu, json!({"requests.cpu": "8"})),
        "the peak of 20 pods does not fit ResourceQuota `limits`: its `requests.cpu` of 12 leaves room for 18"
    );
    assert!(notes(json!({"hard": {"pods": 19}}), json!({})).ends_with("leaves room for 19"));
    assert_eq!(notes(json!({"hard": {"pods": 20}}), json!({"pods": "10"})), "");
    assert_eq!(notes(json!({"hard": {"pods": 1}, "scopes": ["Terminating"]}), json!({})), "");
}
