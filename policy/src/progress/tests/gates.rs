//! A gate passes only the version that it waits for, and only once that is released.

use super::Decision::*;
use super::*;

fn released() -> Story {
    let mut story = Story::canary(true);
    story.patch(json!({"metadata": {"annotations": {"rollout.argoproj.io/revision": "4"}}}));
    story.status(json!({"stableRS": "new", "currentStepIndex": 5})).pods((100, 100), (0, 0));
    story
}

#[test]
fn it_waits_for_its_image_whatever_becomes_of_the_version_before() {
    let mut story = Story::canary(true);
    story.goal = vec![("wanted-images", "web:3")];
    story
        .decides(0, Wait)
        .decides(60, Wait)
        .says(60, "waiting for image `web:3`: the pod template has `web:2`");
    assert!(!story.at(60).abortable);
    story.status(json!({"abort": true})).decides(61, Wait);
    story
        .status(json!({"abort": false, "stableRS": "new", "currentStepIndex": 5}))
        .pods((100, 100), (0, 0))
        .decides(62, Wait);

    let applied = json!({"metadata": {"generation": 3}, "spec": {"template": template("web:3")}});
    story.patch(applied).status(json!({"observedGeneration": "2"})).decides(63, Wait);
    story.status(json!({"observedGeneration": "3", "currentPodHash": "newer"})).decides(64, Wait);
    story.status(json!({"stableRS": "newer"})).pods((100, 100), (0, 0)).decides(65, Pass);
}

#[test]
fn it_fails_when_its_version_is_replaced_and_a_later_gate_does_not() {
    let mut story = Story::canary(true);
    story.goal = vec![("wanted-images", "web:2")];
    story.decides(0, Wait).patch(json!({"spec": {"template": template("web:3")}})).decides(1, Fail);
    story.says(1, "image `web:2` was replaced").resumed = true;
    story.decides(2, Wait);
}

#[test]
fn an_image_matches_by_name_and_by_tag_or_digest() {
    for (image, wanted, decision) in [
        ("registry:5000/web:2@sha256:ab", "registry:5000/web:2", Pass),
        ("web:2@sha256:ab", "web@sha256:ab", Pass),
        ("docker.io/library/web", "web:latest", Pass),
        ("web:2", "web:2@sha256:ab", Wait),
        ("web@sha256:ab", "web", Wait),
        ("web:21", "web:2", Wait),
        ("other/web:2", "web:2", Wait),
        ("web:2", "web:2,proxy:1", Wait),
    ] {
        let mut story = released();
        story.goal = vec![("wanted-images", wanted)];
        story.patch(json!({"spec": {"template": template(image)}})).decides(0, decision);
    }
}

#[test]
fn a_revision_is_a_number_or_a_pod_hash() {
    for (wanted, decision) in [("4", Pass), ("new", Pass), ("5", Wait), ("newer", Wait), ("3", Fail)] {
        Story { goal: vec![("wanted-revision", wanted)], ..released() }.decides(0, decision);
    }
    for (wanted, decision) in [("2", Pass), ("new", Pass), ("3", Wait), ("1", Fail)] {
        let mut story = Story { goal: vec![("wanted-revision", wanted)], ..deployments::deployment(true) };
        story.pods((4, 4), (0, 0)).decides(0, decision);
    }
}

#[test]
fn a_changed_workload_ref_is_a_release_that_has_not_begun() {
    let lenders = [("apps/v1", "Deployment", "/spec/template"), ("v1", "PodTemplate", "/template")];
    for ((version, kind, path), has_looked_before) in
        lenders.into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        let mut story = released();
        let reference = json!({"apiVersion": version, "kind": kind, "name": "lent"});
        story.patch(json!({"spec": {"template": null, "workloadRef": reference}}));
        story.status(json!({"workloadObservedGeneration": "1"})).related.push(json!({
            "apiVersion": version, "kind": kind, "metadata": {"name": "lent", "namespace": "shop", "generation": 1},
            "spec": {"template": template("web:2")}, "template": template("web:2"),
        }));
        if has_looked_before {
            story.decides(0, Pass);
        }
        story.related[2]["metadata"]["generation"] = 2.into();
        *story.related[2].pointer_mut(path).unwrap() = template("web:3");
        story.decides(60, Wait).says(60, "not yet acted on the latest spec of").decides(70, Fail);
    }
}

#[test]
fn without_the_workload_ref_its_annotation_tells() {
    let mut story = released();
    story.patch(json!({"metadata": {"annotations": {"rollout.argoproj.io/workload-generation": "2"}}}));
    story.status(json!({"workloadObservedGeneration": "1"})).decides(0, Wait);
    story.status(json!({"workloadObservedGeneration": "2"})).decides(1, Pass);
}

#[test]
fn a_status_that_names_the_last_replica_set_does_not_pass() {
    let mut story = released();
    for (set, revision) in story.related.iter_mut().zip(["4", "3"]) {
        set["metadata"]["annotations"] = json!({"rollout.argoproj.io/revision": revision});
    }
    story.decides(0, Wait);
}

#[test]
fn a_saved_ending_does_not_pass_a_spec_that_the_controller_has_not_seen() {
    let mut story = released();
    story.decides(0, Pass).resumed = true;
    story.patch(json!({"metadata": {"generation": 3}, "status": {"observedGeneration": "2"}}));
    story.decides(60, Wait).decides(70, Fail);
}

#[test]
fn it_passes_at_a_manual_pause_only_if_asked_and_only_if_all_is_well() {
    let at_pause = |pause| Story { goal: vec![("pass-at-pause", "true")], ..paused(pause) };
    at_pause(json!({})).decides(0, Pass);
    routed(&mut at_pause(json!({})), 10).decides(0, Pass);

    paused(json!({})).decides(0, Wait);
    at_pause(json!({"duration": "1h"})).decides(0, Wait);
    at_pause(json!({})).up(9).decides(0, Wait);
    routed(&mut at_pause(json!({})), 0).decides(0, Wait);
    at_pause(json!({})).patch(json!({"spec": {"paused": true}})).decides(0, Wait);
    at_pause(json!({})).status(json!({"pauseConditions": null})).decides(0, Wait);
    at_pause(json!({}))
        .status(json!({"pauseConditions": [{"reason": "InconclusiveAnalysisRun"}]}))
        .decides(0, Wait);
    at_pause(json!({}))
        .patch(json!({"metadata": {"generation": 3}, "status": {"observedGeneration": "2"}}))
        .decides(0, Wait);
}
