use super::Phase::*;
use super::*;

const TARGET: usize = 0;
const PRIMARY: usize = 1;

/// A Canary in this phase since minute 0. Both Deployments have the same image, and two pods up.
pub fn canary(phase: &str) -> Story {
    let canary = json!({
        "apiVersion": "flagger.app/v1beta1", "kind": "Canary", "metadata": {"name": "web", "namespace": "shop", "uid": "1"},
        "spec": {
            "targetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
            "analysis": {"interval": "1m", "threshold": 5, "maxWeight": 50, "stepWeight": 10},
        },
        "status": {"phase": phase, "lastAppliedSpec": "abc", "lastTransitionTime": minute(0)},
    });
    let deployment = |name: &str| {
        let mut template = template("web:1");
        template["metadata"]["labels"]["app"] = name.into();
        template["spec"]["volumes"] = json!([{"configMap": {"name": name}}]);
        let annotations = json!({"deployment.kubernetes.io/revision": "2"});
        json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, "namespace": "shop", "annotations": annotations},
            "spec": {"replicas": 2, "template": template}, "status": {"replicas": 2, "updatedReplicas": 2, "availableReplicas": 2},
        })
    };
    let mut story = Story::new(canary, false);
    story.related = vec![deployment("web"), deployment("web-primary")];
    story.related[PRIMARY]["spec"]["template"]["metadata"]["annotations"] = json!({"flagger-id": "7"});
    story
}

impl Story {
    fn part(&mut self, part: usize, patch: Value) -> &mut Self {
        merge(&mut self.related[part], patch);
        self
    }

    fn image(&mut self, part: usize, image: &str) -> &mut Self {
        self.related[part]["spec"]["template"]["spec"]["containers"][0]["image"] = image.into();
        self
    }

    fn available(&mut self, part: usize, pods: u32) -> &mut Self {
        self.part(part, json!({"status": {"availableReplicas": pods}}))
    }
}

#[test]
fn each_phase_has_its_verdict_with_or_without_the_deployments() {
    for (verdict, phases) in [
        (Progressing, &["", "Initializing", "Progressing", "Promoting", "Finalising"][..]),
        (Waiting, &["Waiting", "WaitingPromotion"]),
        (Complete, &["Initialized", "Succeeded"]),
        (Aborted, &["Failed", "Terminating"]),
    ] {
        for phase in phases {
            canary(phase).is(0, verdict);
            Story { related: Vec::new(), ..canary(phase) }.is(0, verdict);
        }
    }
}

#[test]
fn each_weight_iteration_and_check_starts_afresh() {
    for step in [
        json!({"canaryWeight": 20}),
        json!({"iterations": 1}),
        json!({"failedChecks": 1}),
        json!({"phase": "Promoting"}),
    ] {
        let mut story = canary("Progressing");
        story.is(0, Progressing).status(step).is(9, Progressing).is(18, Progressing).is_stalled(30, 19);
        assert!(!story.at(30).abortable);
    }
}

#[test]
fn a_long_interval_is_no_stall() {
    canary("Progressing")
        .patch(json!({"spec": {"analysis": {"interval": "15m"}}}))
        .is(0, Progressing)
        .is(29, Progressing)
        .is_stalled(30, 30);
}

#[test]
fn it_names_the_side_that_holds_it_up() {
    canary("Progressing").available(TARGET, 0).is(0, Progressing).says(10, "0 of 2 new pods available");
    canary("Progressing")
        .available(PRIMARY, 0)
        .is(0, Progressing)
        .says(10, "the stable version is unhealthy:");
    canary("Promoting")
        .available(PRIMARY, 1)
        .is(0, Progressing)
        .says(10, "in phase Promoting: 1 of 2 new pods");
}

#[test]
fn a_new_image_that_flagger_has_not_seen_is_not_complete() {
    let mut story = canary("Succeeded");
    story.image(TARGET, "web:2").is(0, Progressing).says(0, "not yet acted").is_stalled(10, 10);
    story.image(TARGET, "web:1").is(11, Complete);
}

#[test]
fn another_change_shows_by_its_time_or_by_being_watched() {
    let changed = json!({"spec": {"template": {"metadata": {"annotations": {"restartedAt": "now"}}}}});
    let idle = json!({"spec": {"replicas": 0}, "status": {"conditions": [{"type": "Progressing", "lastUpdateTime": minute(5)}]}});
    for (phase, ending) in [("Succeeded", Complete), ("Failed", Aborted)] {
        canary(phase).is(0, ending).part(TARGET, changed.clone()).is(5, Progressing).is(6, Progressing);
        canary(phase).part(TARGET, changed.clone()).part(TARGET, idle.clone()).is(5, Progressing);
        // A webhook may have changed the primary, and a rollback to the primary's template starts nothing.
        canary(phase).part(PRIMARY, changed.clone()).is(5, ending);
        canary(phase).part(TARGET, idle.clone()).is(5, ending);
    }
}

#[test]
fn without_analysis_it_is_complete_only_once_the_primary_is() {
    let mut story = canary("Succeeded");
    story.patch(json!({"spec": {"skipAnalysis": true}})).available(PRIMARY, 1).is(0, Progressing);
    story.available(PRIMARY, 2).is(1, Complete);
}

#[test]
fn a_gate_waits_for_its_image_and_may_pass_at_an_approval() {
    let mut story =
        Story { goal: vec![("wanted-images", "web:2"), ("pass-at-pause", "true")], ..canary("Succeeded") };
    story.decides(0, Decision::Wait).image(TARGET, "web:2").decides(1, Decision::Wait);
    story.status(json!({"phase": "Progressing", "lastAppliedSpec": "def"})).decides(2, Decision::Wait);
    story.status(json!({"phase": "WaitingPromotion"})).decides(3, Decision::Pass);
    story.status(json!({"phase": "Failed"})).decides(4, Decision::Fail);
}

#[test]
fn a_suspension_or_a_webhook_before_more_traffic_holds_it() {
    canary("Progressing").patch(json!({"spec": {"suspend": true}})).is(0, Waiting).is(90, Waiting);
    let hook = json!({"spec": {"analysis": {"webhooks": [{"type": "confirm-traffic-increase", "url": "http://hunter2"}]}}});
    let mut story = canary("Progressing");
    story.patch(hook).is(0, Progressing).is(90, Waiting);
    assert!(!condense(&story.workload.to_string()).unwrap().unwrap().json.contains("hunter2"));
}

#[test]
fn a_daemon_set_is_counted_by_its_status() {
    let mut story = canary("Progressing");
    let status = json!({"desiredNumberScheduled": 5, "currentNumberScheduled": 5, "updatedNumberScheduled": 5, "numberAvailable": 3});
    story.patch(json!({"spec": {"targetRef": {"kind": "DaemonSet"}}}));
    story.part(TARGET, json!({"kind": "DaemonSet", "status": status})).says(0, "3 of 5 new pods available");
}
