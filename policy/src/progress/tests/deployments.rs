use super::Phase::*;
use super::*;

const REVISION: &str = "deployment.kubernetes.io/revision";

pub fn deployment(with_replica_sets: bool) -> Story {
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"name": "web", "namespace": "shop", "uid": "1", "annotations": {REVISION: "2"}},
        "spec": {
            "replicas": 4, "progressDeadlineSeconds": 300, "selector": {"matchLabels": {"app": "web"}},
            "template": template("web:2"),
        },
        "status": {},
    });
    let mut story = Story::new(deployment, with_replica_sets);
    story.pods((0, 2), (3, 3));
    story
}

#[test]
fn a_rolling_update_progresses_though_its_total_never_rises() {
    either_way(deployment, |story| {
        story
            .is(0, Progressing)
            .pods((1, 3), (2, 2))
            .is(4, Progressing)
            .pods((2, 4), (1, 1))
            .is(8, Progressing);
        story.pods((3, 4), (0, 0)).is(12, Progressing).pods((4, 4), (0, 0)).is(16, Complete);
    });
}

#[test]
fn it_stalls_by_its_own_deadline_and_cannot_be_aborted() {
    either_way(deployment, |story| {
        story
            .is(0, Progressing)
            .pods((1, 2), (3, 3))
            .is(1, Progressing)
            .pods((0, 2), (3, 3))
            .is(2, Progressing);
        assert!(!story.pods((1, 2), (3, 3)).is_stalled(9, 6).at(9).abortable);
        story.patch(json!({"spec": {"paused": true}})).is(10, Waiting);
    });
}

#[test]
fn the_last_releases_pods_do_not_set_the_best() {
    either_way(deployment, |story| {
        story.pods((4, 4), (0, 0)).is(0, Complete);
        story.patch(json!({"metadata": {"generation": 3}, "spec": {"template": template("web:3")}}));
        story.status(json!({"observedGeneration": 2})).is(60, Progressing);
        story.patch(json!({"metadata": {"annotations": {REVISION: "3"}}})).is(60, Progressing);
        story.with_replica_sets = false;
        story.status(json!({"observedGeneration": 3})).pods((0, 2), (3, 3)).is(60, Progressing);
        story.pods((1, 3), (2, 2)).is(64, Progressing).is_stalled(70, 69);
    });
}

#[test]
fn without_revisions_the_template_picks_the_replica_set() {
    let mut story = deployment(true);
    story.pods((1, 2), (1, 3)).patch(json!({"metadata": {"annotations": null}}));
    for (set, image) in story.related.iter_mut().zip(["web:1", "web:2"]) {
        merge(set, json!({"metadata": {"annotations": null, "ownerReferences": null}}));
        set["spec"]["template"] = template(image);
        set["spec"]["template"]["metadata"]["labels"]["pod-template-hash"] = image.into();
    }
    assert_eq!(story.at(0).available_pods, 1);
}

#[test]
fn a_release_that_finished_long_ago_may_lack_a_pod() {
    let finished = json!([{"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]);
    deployment(true).pods((3, 4), (0, 0)).status(json!({"conditions": finished})).is(0, Complete);
}

fn finished_at(minutes: i64) -> Value {
    json!({"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable", "lastUpdateTime": minute(minutes)})
}

#[test]
fn a_revision_that_is_scaled_up_from_zero_has_to_prove_itself() {
    either_way(deployment, |story| {
        story.status(json!({"conditions": [finished_at(0)]}));
        for start in [0, 100] {
            story.patch(json!({"spec": {"replicas": 0}})).pods((0, 0), (0, 0)).is(start, Complete);
            story.patch(json!({"spec": {"replicas": 4}})).pods((0, 4), (0, 0)).is(start + 1, Progressing);
            story.pods((3, 4), (0, 0)).is(start + 2, Progressing).is_stalled(start + 20, start + 7);
            story.pods((4, 4), (0, 0)).is(start + 21, Complete).pods((0, 4), (0, 0)).is(start + 50, Complete);
        }
    });
}

#[test]
fn at_first_sight_a_stale_condition_does_not_pass_a_scale_up() {
    for (pods, available) in [(0, "False"), (2, "False"), (3, "True")] {
        let available = json!({"type": "Available", "status": available, "lastTransitionTime": minute(59)});
        let mut story = deployment(true);
        story
            .status(json!({"conditions": [finished_at(0), available]}))
            .pods((pods, 4), (0, 0))
            .is(60, Progressing);
    }
}

#[test]
fn a_saved_ending_does_not_pass_a_deployment_with_no_pod() {
    let mut story = deployment(true);
    story.pods((4, 4), (0, 0)).is(0, Complete).resumed = true;
    story.pods((0, 4), (0, 0)).is(60, Progressing);
}

#[test]
fn an_end_between_two_observations_counts() {
    let mut story = deployment(true);
    story.status(
        json!({"conditions": [{"type": "Progressing", "status": "True", "reason": "ReplicaSetUpdated"}]}),
    );
    story
        .is(0, Progressing)
        .status(json!({"conditions": [finished_at(3)]}))
        .pods((3, 4), (0, 0))
        .is(4, Complete);
}
