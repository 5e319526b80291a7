//! A stall is aborted only on evidence against the new version.

use super::Phase::*;
use super::*;

fn with_ready(story: &mut Story, ready: u32) -> &mut Story {
    story.related[1]["status"]["readyReplicas"] = ready.into();
    story.patch(json!({"spec": {"minReadySeconds": 300}}))
}

#[test]
fn pods_that_wait_out_min_ready_seconds_make_progress_and_are_spared() {
    let mut story = Story::canary(true);
    with_ready(&mut story, 0).is(0, Progressing);
    with_ready(&mut story, 10).is(6, Progressing).says(11, "10 ready and waiting out `minReadySeconds`");
    assert!(!story.is_stalled(30, 16).at(30).abortable);
}

#[test]
fn pods_that_never_last_for_min_ready_seconds_are_aborted() {
    let mut story = Story::canary(true);
    for minutes in 0..=12 {
        with_ready(&mut story, [10, 10, 0][minutes % 3]).at(minutes as i64);
    }
    assert!(story.is_stalled(12, 10).at(12).abortable);
}

#[test]
fn a_min_ready_seconds_as_long_as_the_deadline_can_be_waited_out() {
    let mut story = Story::canary(true);
    with_ready(&mut story, 10)
        .patch(json!({"spec": {"minReadySeconds": 600}}))
        .is(0, Progressing)
        .is(10, Progressing);
}

#[test]
fn ready_pods_are_spared_while_the_controller_is_away() {
    either_way(Story::canary, |story| {
        story.is(0, Progressing).up(10).is(1, Progressing).is_stalled(30, 11);
        assert!(!story.says(30, "look at the controller").at(30).abortable);
    });
}

#[test]
fn pods_that_are_asked_for_or_replaced_during_a_stall_get_a_deadline_of_their_own() {
    for pods in [(10, 20), (9, 10)] {
        let mut story = Story::canary(true);
        story.up(10).is(0, Progressing).is_stalled(30, 10).pods(pods, (90, 90));
        let ruling = story.ruling(31 * 60);
        assert_eq!((ruling.outcome.verdict.abortable, ruling.look_again), (false, Some(minute(41))));
        assert!(story.at(41).abortable);
    }
}

#[test]
fn a_pod_that_replaced_another_in_a_gap_is_judged_by_its_own_age() {
    let mut story = Story::canary(true);
    story.up(9).is(0, Progressing).related.push(pod("a", "new", (29, 29), false, 0));
    assert!(!story.is_stalled(30, 10).at(30).abortable);
    assert!(story.at(39).abortable);
}

#[test]
fn ready_pods_are_spared_while_their_replica_set_lags() {
    let mut story = Story::canary(true);
    story.pods((0, 1), (90, 90)).is(0, Progressing).related.push(pod("a", "new", (0, 1), true, 0));
    assert!(!story.is_stalled(20, 10).at(20).abortable);
}

#[test]
fn a_sick_stable_side_is_named_and_nothing_is_aborted() {
    for stable in ["older", "not-given"] {
        for (new, old, words) in [
            (10, 40, "is unhealthy: 40 of 90 pods ready"),
            (0, 40, "is unhealthy too"),
            (9, 70, "is unhealthy too"),
        ] {
            let mut story = Story::canary(true);
            story.status(json!({"stableRS": stable})).pods((new, 10), (old, 90)).is(0, Progressing);
            assert!(!story.is_stalled(20, 10).says(20, words).at(20).abortable);
        }
    }
}

#[test]
fn a_stable_side_that_lacks_a_few_pods_is_still_a_way_back() {
    let mut story = Story::canary(true);
    story.status(json!({"stableRS": "older"})).pods((0, 10), (80, 90)).is(0, Progressing);
    assert!(story.at(10).abortable);
}

#[test]
fn the_same_trouble_on_both_sides_is_not_the_new_versions() {
    let mut story = Story::canary(true);
    story.status(json!({"stableRS": "older"})).pods((0, 1), (3, 4));
    story.related.extend([pod("a", "new", (0, 0), false, 5), pod("b", "older", (0, 0), false, 5)]);
    assert!(
        !story
            .is(0, Progressing)
            .says(10, "unhealthy too: 3 of 4 pods ready, CrashLoopBackOff")
            .at(10)
            .abortable
    );
}

#[test]
fn a_stable_side_in_a_crash_loop_is_sick_even_while_it_is_up() {
    let mut story = Story::canary(true);
    story.status(json!({"stableRS": "older"})).pods((0, 1), (1, 1)).is(0, Progressing);
    story.related.push(pod("b", "older", (0, 9), true, 5));
    assert!(!story.at(10).abortable);
}

#[test]
fn a_state_from_a_slow_clock_starts_no_sooner_than_the_replica_set() {
    let mut story = Story::canary(true);
    story.related[1]["metadata"]["creationTimestamp"] = minute(15).into();
    story.is(0, Progressing).resumed = true;
    assert!(story.is(16, Progressing).is_stalled(25, 25).at(25).abortable);
}

fn timed_out(replica_set: &str) -> Value {
    let message = format!("ReplicaSet \"{replica_set}\" has timed out progressing.");
    let reason = "ProgressDeadlineExceeded";
    json!({"conditions": [{"type": "Progressing", "status": "False", "reason": reason, "message": message, "lastUpdateTime": minute(5)}]})
}

#[test]
fn a_release_that_timed_out_before_the_first_look_is_stalled_until_a_new_best() {
    for mut story in [Story::canary(true), deployments::deployment(true)] {
        story
            .pods((1, 2), (3, 3))
            .status(timed_out("web-new"))
            .is_stalled(30, 5)
            .says(30, "has timed out progressing");
        story.pods((2, 3), (3, 3)).is(31, Progressing);
    }
    Story::canary(true).status(timed_out("web-before")).is(30, Progressing);
    assert!(Story::canary(true).status(timed_out("web-new")).at(30).abortable);
}

#[test]
fn a_timeout_soon_after_the_first_look_is_not_waited_for_again() {
    Story::canary(true).up(2).is(4, Progressing).status(timed_out("web-new")).is_stalled(5, 5);
}

#[test]
fn a_rejected_spec_is_stalled_at_once_unless_a_reference_may_be_on_its_way() {
    let rejected = |message| json!({"conditions": [{"type": "InvalidSpec", "status": "True", "message": message, "lastTransitionTime": minute(5)}]});
    let mut story = Story::canary(true);
    story.status(json!({"stableRS": "new", "currentStepIndex": 5})).pods((100, 100), (0, 0)).is(0, Complete);
    assert!(!story.status(rejected("the weight is out of range")).is_stalled(5, 5).at(5).abortable);
    story
        .patch(json!({"metadata": {"generation": 3}, "status": {"observedGeneration": "2"}}))
        .is(50, Progressing);

    let mut story = Story::canary(true);
    story.status(rejected("service \"web\" not found")).is(5, Progressing).is(6, Stalled);
}

#[test]
fn a_phase_without_its_conditions_is_believed() {
    for message in ["InvalidSpec: no strategy", "ProgressDeadlineExceeded: too slow"] {
        Story::canary(true).status(json!({"phase": "Degraded", "message": message})).is_stalled(3, 3);
    }
    Story::canary(true)
        .status(json!({"phase": "Degraded", "message": "RolloutAborted: retried since"}))
        .is(3, Progressing);
}
