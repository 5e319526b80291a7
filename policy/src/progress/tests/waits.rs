//! A wait stops the clock, and can still go wrong.

use super::Phase::*;
use super::*;

#[test]
fn a_timed_pause_stalls_a_deadline_after_it_should_have_ended() {
    for duration in [json!("2m"), json!(120), json!("120")] {
        let mut story = paused(json!({"duration": duration}));
        assert_eq!(story.ruling(0).look_again, Some(minute(12)));
        assert!(
            !story
                .is(11, Waiting)
                .is_stalled(60, 12)
                .says(60, "should have ended at 2026-03-02T09:02:00Z")
                .at(60)
                .abortable
        );
    }
    paused(json!({"duration": "2m"})).is_stalled(60, 12);
    paused(json!({})).is(0, Waiting).is(9000, Waiting);
}

#[test]
fn so_does_a_pause_that_the_controller_never_began_and_an_automatic_promotion() {
    let mut story = paused(json!({"duration": "2m"}));
    story.status(json!({"pauseConditions": null, "controllerPause": null})).is(3, Waiting).is_stalled(60, 15);

    for (is_automatic, phase) in [(true, Stalled), (false, Waiting)] {
        let blue_green = json!({"autoPromotionSeconds": 120, "autoPromotionEnabled": is_automatic});
        let mut story = paused(json!({}));
        story.patch(json!({"spec": {"strategy": {"canary": null, "blueGreen": blue_green}}}));
        story
            .status(json!({"pauseConditions": [{"reason": "BlueGreenPause", "startTime": minute(0)}]}))
            .is(12, phase);
    }
}

#[test]
fn spec_paused_holds_a_timed_pause_past_its_time() {
    let mut story = paused(json!({"duration": "2m"}));
    story.patch(json!({"spec": {"paused": true}})).is(1, Waiting).is(60, Waiting);
    story.patch(json!({"spec": {"paused": false}})).is(61, Waiting).is_stalled(80, 71);
}

#[test]
fn a_promotion_or_a_new_spec_that_the_controller_ignores_stalls() {
    let new_spec = json!({"metadata": {"generation": 3}, "spec": {"template": template("web:3")}, "status": {"observedGeneration": "2"}});
    for change in [json!({"status": {"pauseConditions": null}}), new_spec] {
        paused(json!({})).is(0, Waiting).patch(change).is(50, Progressing).is_stalled(70, 60);
    }
}

#[test]
fn pods_that_stay_down_in_a_pause_stall_it_until_they_are_back() {
    let mut story = paused(json!({}));
    story.is(0, Waiting).up(4).is(30, Waiting).is(39, Waiting);
    assert!(story.is_stalled(45, 40).at(45).abortable);
    story.up(10).is(46, Waiting);
}

#[test]
fn pods_that_flap_in_a_pause_stall_it_even_while_they_are_up() {
    let mut story = paused(json!({}));
    story.is(0, Waiting);
    for minutes in 30..40 {
        story.up([0, 10][minutes % 2]).is(minutes as i64, Waiting);
    }
    story.up(0).is_stalled(40, 40).up(10).is_stalled(41, 40);
    assert!(story.at(45).abortable);
    story.is(46, Waiting);
}

#[test]
fn pods_that_are_replaced_or_added_in_a_pause_do_not_stall_it() {
    let mut drained = paused(json!({}));
    let mut scaled = paused(json!({}));
    for minutes in (0..60).step_by(2) {
        let replacement = |created, changed, is_ready| pod("a", "new", (created, changed), is_ready, 0);
        drained.up(10).related.push(replacement(minutes - 1, minutes, true));
        drained.is(minutes, Waiting).up(9).related.push(replacement(minutes + 1, minutes + 1, false));
        drained.is(minutes + 1, Waiting);
        scaled
            .pods((10, 10), (90, 90))
            .is(minutes, Waiting)
            .pods((10, 12), (90, 90))
            .is(minutes + 1, Waiting);
    }
}

#[test]
fn a_replacement_that_is_not_there_or_not_scheduled_yet_is_no_relapse() {
    let (mut absent, mut unscheduled) = (paused(json!({})), paused(json!({})));
    for minutes in (0..60).step_by(2) {
        let up = pod("a", "new", (minutes - 1, minutes), true, 0);
        let mut pending = pod("b", "new", (minutes + 1, minutes + 1), false, 0);
        pending["status"] = json!({"phase": "Pending"});
        for (story, down) in
            [(&mut absent, pod("c", "older", (-60, -60), true, 0)), (&mut unscheduled, pending)]
        {
            story.up(10).related.push(up.clone());
            story.is(minutes, Waiting).up(9).related.push(down);
            story.is(minutes + 1, Waiting);
        }
    }
}

#[test]
fn a_few_crashes_that_end_do_not_stall_a_pause() {
    let mut story = paused(json!({}));
    for minutes in 0..=8 {
        story.up([10, 0][minutes % 2]).is(minutes as i64, Waiting);
    }
    story.is(11, Waiting).is(12, Waiting).up(0).is(20, Waiting);
}

#[test]
fn a_crash_loop_that_began_before_the_first_look_stalls_an_analysis_too() {
    let mut story = Story::canary(true);
    story.status(json!({"currentStepIndex": 3})).related.push(pod("a", "new", (0, 0), false, 9));
    story.is(20, Waiting).is_stalled(30, 30);
}

#[test]
fn a_weight_that_the_router_never_got_is_reported_and_then_stalls() {
    let mut story = paused(json!({}));
    routed(&mut story, 0).pods((10, 10), (40, 90)).is(0, Waiting);
    story
        .says(0, "`setWeight: 10` counts as done, but the router was given 0")
        .says(0, "the stable version lacks pods");
    assert!(!story.is_stalled(20, 10).says(20, "the stable version is unhealthy:").at(20).abortable);
    routed(&mut story, 10).up(10).is(21, Waiting);
    // One that is a moment late has its own deadline.
    routed(&mut story, 0).is(90, Waiting);
}

#[test]
fn the_weight_of_the_current_step_may_be_on_its_way() {
    for weight in [10, 50] {
        let mut story = paused(json!({}));
        routed(&mut story, weight).status(json!({"currentStepIndex": 2, "pauseConditions": null}));
        assert!(!story.at(0).reason.contains("counts as done"));
    }
}
