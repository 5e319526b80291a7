use super::Phase::*;
use super::*;

#[test]
fn ground_regained_is_not_progress() {
    either_way(Story::canary, |story| {
        story.is(0, Progressing);
        for minutes in 1..=10 {
            story.up(1 + minutes as u32 % 2).is(minutes, Progressing);
        }
        story.up(2).is_stalled(11, 11).up(1).is_stalled(30, 11);
        assert!(story.at(30).abortable);
        story.up(3).is(31, Progressing).is_stalled(50, 41);
    });
}

#[test]
fn old_pods_and_an_autoscaler_keep_nothing_alive() {
    either_way(Story::canary, |story| {
        story.up(2).is(0, Progressing);
        story.patch(json!({"spec": {"replicas": 150}})).pods((2, 15), (100, 135)).is(3, Progressing);
        story.pods((2, 15), (135, 135)).is(6, Progressing);
        story.patch(json!({"spec": {"replicas": 50}})).pods((1, 5), (45, 45)).is(8, Progressing);
        story.pods((2, 5), (45, 45)).is_stalled(12, 10);
    });
}

#[test]
fn a_new_step_revision_template_or_object_starts_afresh() {
    for change in [
        json!({"status": {"currentStepIndex": 2}}),
        json!({"status": {"currentPodHash": "newer"}}),
        json!({"spec": {"template": template("web:3")}}),
        json!({"metadata": {"annotations": {"rollout.argoproj.io/revision": "4"}}}),
        json!({"metadata": {"uid": "2"}}),
    ] {
        either_way(Story::canary, |story| {
            story.up(8).is(0, Progressing).is_stalled(20, 10);
            story.patch(change.clone()).up(0).is(21, Progressing);
            story.up(1).is(25, Progressing).is_stalled(40, 35);
        });
    }
}

#[test]
fn a_retry_starts_afresh_and_stalls_under_a_new_id() {
    either_way(Story::canary, |story| {
        let first = story.up(2).is(0, Progressing).at(10).stall_id;
        story.status(json!({"abort": true})).is(11, Aborted).up(0).is(60, Aborted);
        story
            .status(json!({"abort": false}))
            .is(61, Progressing)
            .up(2)
            .is(62, Progressing)
            .is_stalled(80, 72);
        assert_ne!(story.at(80).stall_id, first);
    });
}

#[test]
fn every_kind_of_wait_stops_the_clock() {
    let running = json!({"name": "run", "status": "Running"});
    for wait in [
        json!({"spec": {"paused": true}}),
        json!({"status": {"pauseConditions": [{"reason": "InconclusiveAnalysisRun"}]}}),
        json!({"status": {"canary": {"currentStepAnalysisRunStatus": running}}}),
        json!({"status": {"canary": {"currentExperiment": "trial"}}}),
        json!({"status": {"blueGreen": {"prePromotionAnalysisRunStatus": running}}}),
        json!({"status": {"blueGreen": {"postPromotionAnalysisRunStatus": running}}}),
    ] {
        either_way(Story::canary, |story| {
            let unheld = story.is(0, Progressing).workload.clone();
            story.patch(wait.clone()).is(4, Waiting).is(90, Waiting).workload = unheld;
            story.is(104, Progressing).is(109, Progressing).is_stalled(110, 110);
        });
    }
}

#[test]
fn a_pause_counts_from_its_own_start_time() {
    let mut story = Story::canary(true);
    story.is(0, Progressing);
    story.status(json!({"pauseConditions": [{"startTime": minute(3)}]})).is(60, Waiting);
    story.status(json!({"pauseConditions": null})).is(63, Progressing).is_stalled(70, 70);
}

#[test]
fn a_pause_does_not_undo_a_stall() {
    let mut story = Story::canary(true);
    story.is(0, Progressing).patch(json!({"spec": {"paused": true}})).is(15, Waiting);
    story.patch(json!({"spec": {"paused": false}})).is_stalled(16, 10);
}

#[test]
fn steps_that_wait_do_so_unless_skipped() {
    for index in [1, 3, 4] {
        let mut story = Story::canary(false);
        story.status(json!({"currentStepIndex": index})).is(0, Waiting).is(500, Waiting);
        story.status(json!({"promoteFull": true})).is(501, Progressing).is_stalled(520, 511);
    }
}

#[test]
fn background_analysis_holds_nothing() {
    let mut story = Story::canary(true);
    story.status(json!({"canary": {"currentBackgroundAnalysisRunStatus": {"status": "Running"}}}));
    story.is(0, Progressing).is_stalled(10, 10);
}

#[test]
fn a_scale_down_delay_holds_only_a_release_whose_pods_are_up() {
    let delayed = |available| {
        let mut story = Story::canary(true);
        story.up(available).related[0]["metadata"]["annotations"]["scale-down-deadline"] = minute(60).into();
        story
    };
    delayed(10).is(0, Waiting).is(59, Waiting).is(60, Progressing).is_stalled(75, 70);
    delayed(100).status(json!({"stableRS": "new", "currentStepIndex": 5})).is(0, Complete);
    delayed(9).is(0, Progressing).is_stalled(10, 10);
}

#[test]
fn a_complete_release_stays_complete() {
    either_way(Story::canary, |story| {
        story.status(json!({"stableRS": "new", "currentStepIndex": 5}));
        story.pods((100, 100), (5, 5)).is(0, Progressing).pods((100, 100), (1, 1)).is(9, Progressing);
        story.is(18, Progressing).pods((100, 100), (0, 0)).is(19, Complete);
        story
            .patch(json!({"spec": {"replicas": 120}}))
            .pods((97, 120), (0, 0))
            .is(20, Complete)
            .is(90, Complete);
    });
}

#[test]
fn a_first_release_can_stall_but_has_nothing_to_go_back_to() {
    either_way(Story::canary, |story| {
        story.status(json!({"stableRS": "new", "currentStepIndex": 5})).pods((0, 100), (0, 0));
        assert!(!story.is(0, Progressing).is_stalled(10, 10).at(10).abortable);
    });
}

#[test]
fn the_last_releases_status_says_nothing_about_a_new_spec() {
    for ending in [json!({"stableRS": "new", "currentStepIndex": 5}), json!({"abort": true})] {
        let mut story = Story::canary(false);
        story.pods((100, 100), (0, 0)).status(ending);
        story.patch(json!({"metadata": {"generation": 8}, "status": {"observedGeneration": "7"}}));
        assert!(!story.is(0, Progressing).is_stalled(10, 10).at(10).abortable);

        let rejected = json!([{"type": "InvalidSpec", "status": "True", "message": "no such Service"}]);
        story.status(json!({"observedGeneration": "8", "conditions": rejected})).is_stalled(11, 10);
        assert!(story.at(11).reason.ends_with("the controller rejects the spec (no such Service)"));
    }
}

fn blue_green(with_replica_sets: bool) -> Story {
    let mut story = Story::canary(with_replica_sets);
    story.patch(json!({
        "spec": {"replicas": 4, "strategy": {"canary": null, "blueGreen": {"activeService": "web"}}},
        "status": {"currentStepIndex": null, "blueGreen": {"activeSelector": "old"}},
    }));
    story.pods((0, 4), (4, 4));
    story
}

#[test]
fn blue_green_completes_while_the_old_pods_are_kept() {
    either_way(blue_green, |story| {
        story.is(0, Progressing).pods((4, 4), (4, 4)).is(9, Progressing);
        story.status(json!({"pauseConditions": [{"reason": "BlueGreenPause"}]})).is(10, Waiting);
        let cut_over =
            json!({"activeSelector": "new", "postPromotionAnalysisRunStatus": {"status": "Running"}});
        story.status(json!({"pauseConditions": null, "blueGreen": cut_over})).is(99, Waiting);
        let passed = json!({"postPromotionAnalysisRunStatus": {"status": "Successful"}});
        // As the controller writes it: only the active pods count as available.
        story
            .status(json!({"stableRS": "new", "availableReplicas": 4, "blueGreen": passed}))
            .is(200, Complete);
    });
}

#[test]
fn a_blue_green_preview_stalls() {
    either_way(blue_green, |story| {
        story
            .is(0, Progressing)
            .pods((1, 4), (4, 4))
            .is(2, Progressing)
            .pods((0, 4), (4, 4))
            .is(3, Progressing);
        assert!(story.pods((1, 4), (4, 4)).is_stalled(20, 12).at(20).abortable);
    });
}

#[test]
fn a_gap_forgets_nothing_unless_it_hid_a_pause_or_a_retry() {
    let taken_up = |minutes| json!({"conditions": [{"type": "Progressing", "status": "True", "lastTransitionTime": minute(minutes)}]});
    let mut story = Story::canary(true);
    story.status(taken_up(0)).up(2).is(0, Progressing);
    // Seen as it happens, this is only the controller changing its mind about its own deadline.
    story.status(taken_up(11)).is_stalled(11, 10).resumed = true;
    story.up(1).is_stalled(30, 10);
    story.status(taken_up(39)).is(40, Progressing).is_stalled(50, 50);
}

#[test]
fn another_workloads_replica_set_is_passed_over() {
    for stranger in [json!({"name": "other"}), json!({"uid": "2"}), json!({"kind": "Experiment"})] {
        let mut story = Story::canary(false);
        let mut set = story.replica_set("new", 2, (7, 10));
        merge(&mut set["metadata"]["ownerReferences"][0], stranger);
        story.related.push(set);
        assert_eq!(story.at(0).available_pods, 0);
    }
}
