//! One example of each state, with the answer that follows from Argo Rollouts 1.9.1 where it has one.

use serde_json::{Value, json};

use super::{decide, merge, replica_set, rollout};

/// The canary's weight, the canary's pods, the stable pods and the state.
type Answer<'a> = (u32, u32, u32, &'a str);

/// Ten replicas that step to 20 and 50. `pods` has the wanted and available pods of stable, then canary.
#[track_caller]
fn assert_routed(options: Value, status: Value, pods: [u32; 4], expected: Answer) {
    let mut canary = json!({"trafficRouting": {"smi": {}}});
    merge(&mut canary, options);
    assert_answer(10, canary, status, pods, expected);
}

#[track_caller]
fn assert_answer(replicas: u32, options: Value, status: Value, pods: [u32; 4], expected: Answer) {
    let mut canary = json!({"steps": [{"setWeight": 20}, {"pause": {}}, {"setWeight": 50}, {"pause": {}}]});
    merge(&mut canary, options);
    let sets = [replica_set("old", pods[0], pods[1]), replica_set("new", pods[2], pods[3])];
    let got = decide(&rollout(replicas, canary, status), &sets);
    assert_eq!(
        (got.split.canary, got.canary_replicas, got.stable_replicas, &*got.state),
        expected,
        "{}",
        got.reason
    );
}

/// A status at a step, with a recorded canary weight and other fields.
fn at(step: i64, weight: i64, fields: Value) -> Value {
    let weights =
        json!({"canary": {"weight": weight, "podTemplateHash": "new"}, "stable": {"weight": 100 - weight}});
    let mut status = json!({"currentStepIndex": step, "canary": {"weights": weights}});
    merge(&mut status, fields);
    status
}

fn none() -> Value {
    json!({})
}

fn dynamic() -> Value {
    json!({"dynamicStableScale": true})
}

#[test]
fn a_step_gets_its_weight_once_it_has_exactly_its_pods() {
    assert_routed(none(), at(0, 0, none()), [10, 10, 2, 0], (0, 2, 10, "waiting"));
    assert_routed(none(), at(0, 0, none()), [10, 10, 2, 2], (20, 2, 10, "stepping"));
    assert_routed(none(), at(2, 20, none()), [10, 10, 5, 4], (20, 5, 10, "waiting"));
    assert_routed(none(), at(2, 20, none()), [10, 10, 6, 6], (20, 5, 10, "waiting"));
    assert_routed(none(), at(4, 50, none()), [10, 10, 10, 9], (50, 10, 10, "waiting"));
    assert_routed(none(), at(4, 50, none()), [10, 10, 10, 10], (100, 10, 10, "promoting"));
    assert_routed(json!({"steps": []}), at(0, 0, none()), [10, 10, 10, 10], (0, 10, 10, "promoting"));
}

#[test]
fn a_threshold_lets_a_step_go_ahead_early() {
    let threshold = |kind, value| json!({"replicaProgressThreshold": {"type": kind, "value": value}});
    assert_routed(threshold("Percent", 80), at(2, 20, none()), [10, 10, 5, 4], (50, 5, 10, "stepping"));
    assert_routed(threshold("Percent", 81), at(2, 20, none()), [10, 10, 5, 4], (20, 5, 10, "waiting"));
    assert_routed(threshold("Pods", 3), at(2, 20, none()), [10, 10, 5, 3], (50, 5, 10, "stepping"));
}

#[test]
fn a_pause_keeps_the_weight_and_a_halt_keeps_the_pods_too() {
    let paused = |reason| json!({"pauseConditions": [{"reason": reason}]});
    assert_routed(none(), at(1, 20, paused("CanaryPauseStep")), [10, 10, 3, 1], (20, 2, 10, "paused"));
    assert_routed(
        none(),
        at(1, 20, paused("InconclusiveAnalysisRun")),
        [10, 10, 3, 1],
        (20, 3, 10, "paused"),
    );
}

#[test]
fn weights_hold_while_stable_is_too_small_for_its_share() {
    assert_routed(none(), at(2, 20, none()), [10, 4, 5, 5], (20, 5, 10, "held"));
    assert_routed(none(), at(0, 50, json!({"abort": true})), [10, 9, 5, 5], (50, 5, 10, "held"));
    assert_routed(none(), at(0, -25, json!({"abort": true})), [10, 9, 0, 0], (0, 0, 10, "held"));
}

#[test]
fn a_pinned_scale_outlasts_later_weights() {
    let steps = |scale| json!({"steps": [{"setCanaryScale": scale}, {"setWeight": 60}]});
    assert_routed(steps(json!({"replicas": 1})), at(1, 0, none()), [10, 10, 1, 1], (60, 1, 10, "stepping"));
    assert_routed(steps(json!({"weight": 25})), at(1, 0, none()), [10, 10, 3, 3], (60, 3, 10, "stepping"));
    assert_routed(
        steps(json!({"matchTrafficWeight": true})),
        at(1, 0, none()),
        [10, 10, 1, 1],
        (0, 6, 10, "waiting"),
    );
}

#[test]
fn dynamic_stable_shrinks_after_its_traffic_and_keeps_its_minimum() {
    assert_routed(dynamic(), at(2, 20, none()), [8, 8, 5, 5], (50, 5, 8, "stepping"));
    assert_routed(dynamic(), at(3, 50, none()), [8, 8, 5, 5], (50, 5, 5, "stepping"));
    let floor = json!({"dynamicStableScale": true, "minPodsPerReplicaSet": 6});
    assert_routed(floor, at(3, 50, none()), [8, 8, 6, 6], (50, 6, 6, "stepping"));
}

#[test]
fn a_dynamic_abort_retraces_the_steps() {
    let abort = |weight| at(0, weight, json!({"abort": true}));
    assert_routed(none(), abort(50), [10, 10, 5, 5], (0, 0, 10, "aborting"));
    assert_routed(dynamic(), abort(50), [5, 5, 5, 5], (50, 5, 8, "aborting"));
    assert_routed(dynamic(), abort(50), [8, 8, 5, 5], (20, 2, 8, "aborting"));
    assert_routed(dynamic(), abort(20), [10, 9, 2, 2], (10, 1, 10, "aborting"));
    assert_routed(dynamic(), abort(10), [10, 12, 1, 1], (0, 0, 10, "aborting"));
}

#[test]
fn a_rollback_waits_for_a_dynamic_stable() {
    let back = || at(4, 50, json!({"currentPodHash": "old"}));
    assert_routed(dynamic(), back(), [10, 7, 5, 5], (50, 5, 10, "rolling-back"));
    assert_routed(dynamic(), back(), [10, 10, 5, 5], (0, 0, 10, "rolling-back"));
    assert_routed(none(), at(4, 100, json!({"stableRS": "new"})), [10, 10, 10, 10], (0, 0, 10, "stable"));
}

#[test]
fn a_full_promotion_stays_in_range() {
    let promote = |weight| at(4, weight, json!({"promoteFull": true}));
    assert_routed(none(), promote(20), [10, 10, 10, 7], (20, 10, 10, "promoting"));
    assert_routed(none(), promote(125), [10, 10, 10, 7], (100, 10, 10, "promoting"));
    assert_routed(dynamic(), promote(50), [5, 5, 10, 7], (70, 10, 5, "promoting"));
    assert_routed(dynamic(), promote(70), [3, 3, 10, 12], (100, 10, 3, "promoting"));
}

#[test]
fn with_no_router_pods_move_within_surge_and_unavailability() {
    let limits = |surge, unavailable| json!({"maxSurge": surge, "maxUnavailable": unavailable});
    let step = |index| json!({"currentStepIndex": index});
    assert_answer(10, limits(1, 0), step(2), [10, 10, 0, 0], (0, 1, 10, "waiting"));
    assert_answer(10, limits(0, 3), step(2), [10, 10, 0, 0], (0, 0, 7, "waiting"));
    assert_answer(10, limits(1, 1), step(2), [5, 5, 5, 5], (50, 5, 5, "stepping"));
    assert_answer(10, limits(2, 0), json!({"abort": true}), [5, 5, 5, 5], (50, 5, 7, "aborting"));
    assert_answer(3, json!({"steps": [{"setWeight": 10}]}), step(0), [3, 3, 1, 1], (25, 1, 3, "stepping"));
}

#[test]
fn with_no_router_a_rollback_drains_the_abandoned_pods_before_stable() {
    let back = || json!({"currentPodHash": "old"});
    assert_answer(10, none(), back(), [5, 5, 5, 5], (0, 0, 8, "rolling-back"));
    assert_answer(4, none(), back(), [5, 5, 1, 1], (0, 0, 5, "rolling-back"));
    assert_answer(4, none(), back(), [5, 5, 0, 0], (0, 0, 4, "stable"));
}

#[test]
fn a_running_experiment_takes_from_stable_and_never_more_than_it_has() {
    let shares = |weight: u32, phase: &str| {
        let templates = json!([{"name": "a", "weight": 15}, {"name": "b", "weight": 15}, {"name": "c"}]);
        let steps = json!([{"setWeight": weight}, {"experiment": {"templates": templates}}]);
        let status = json!({"currentStepIndex": 1, "canary": {"currentExperiment": "trial"}});
        let statuses =
            ["a", "b", "c"].map(|name| json!({"name": name, "serviceName": format!("trial-{name}")}));
        let experiment = json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "Experiment", "metadata": {"name": "trial"},
            "status": {"phase": phase, "templateStatuses": statuses},
        });
        let related = [replica_set("old", 10, 10), replica_set("new", weight / 10, weight / 10), experiment];
        let split =
            decide(&rollout(10, json!({"trafficRouting": {"smi": {}}, "steps": steps}), status), &related)
                .split;
        let additional =
            split.additional.iter().map(|share| json!({"name": share.name, "weight": share.weight}));
        json!([split.canary, split.stable, additional.collect::<Vec<_>>()])
    };
    let both = |weight| json!([{"name": "trial-a", "weight": weight}, {"name": "trial-b", "weight": weight}]);
    assert_eq!(shares(20, "Running"), json!([20, 50, both(15)]));
    assert_eq!(shares(80, "Running"), json!([80, 0, both(10)]));
    assert_eq!(shares(20, "Pending"), json!([20, 80, []]));
}

#[test]
fn ping_and_pong_take_turns() {
    let canary =
        json!({"trafficRouting": {"alb": {}}, "pingPong": {"pingService": "ping", "pongService": "pong"}});
    let canary_service = |stable| {
        decide(&rollout(1, canary.clone(), json!({"canary": {"stablePingPong": stable}})), &[]).canary_service
    };
    assert_eq!(
        (canary_service("ping").unwrap(), canary_service("").unwrap()),
        ("pong".into(), "ping".into())
    );
}

#[test]
fn the_replica_sets_of_another_rollout_are_passed_over() {
    let mut foreign = replica_set("new", 2, 2);
    foreign["metadata"]["ownerReferences"][0]["name"] = json!("other");
    let canary = json!({"trafficRouting": {"smi": {}}, "steps": [{"setWeight": 20}]});
    assert_eq!(decide(&rollout(10, canary, none()), &[replica_set("old", 10, 10), foreign]).split.canary, 0);
}
