//! Where in its plan a release under way is.

use crate::api::traffic::Stage;
use crate::model::running::is_under_way;
use crate::model::{Kind, Object};

/// `subject` as the cluster holds it, if that was given.
pub(super) fn live_version<'a>(subject: Object<'a>, related: &[Object<'a>]) -> Option<Object<'a>> {
    let mut versions = [subject].into_iter().chain(related.iter().copied());
    versions.find(|object| {
        (object.is_live() || !object.status().is_empty())
            && object.is_named(subject.kind(), subject.namespace(), subject.name())
    })
}

pub(crate) fn current_stage<'a>(
    subject: Object<'a>,
    related: &[Object<'a>],
    stages: &[Stage],
) -> Option<u32> {
    let live = live_version(subject, related).filter(|live| is_under_way(*live))?;
    let index = if subject.is(Kind::FLAGGER_CANARY) {
        of_flagger(live, stages)
    } else if live.at("spec.strategy.canary").exists() {
        of_canary(subject, live, stages)
    } else {
        of_blue_green(live, stages)
    };
    index?.try_into().ok()
}

fn find(stages: &[Stage], action: &str) -> Option<usize> {
    stages.iter().position(|stage| stage.action.starts_with(action))
}

fn of_canary(subject: Object, live: Object, stages: &[Stage]) -> Option<usize> {
    let steps = |rollout: Object| rollout.at("spec.strategy.canary.steps").to_value();
    if steps(subject) != steps(live) {
        return None;
    }
    let path =
        format!("/spec/strategy/canary/steps/{}", live.at("status.currentStepIndex").int().unwrap_or(0));
    let step = stages.iter().position(|stage| stage.path == path);
    step.filter(|_| !live.at("status.promoteFull").is_true()).or_else(|| find(stages, "promote"))
}

fn of_blue_green(live: Object, stages: &[Stage]) -> Option<usize> {
    let status = live.status();
    let is_analysing =
        |run| matches!(status.get("blueGreen").get(run).get("status").str(), Some("Pending" | "Running"));
    let actions: &[&str] =
        if status.at("blueGreen.activeSelector").text() == status.get("currentPodHash").text() {
            &["post-promotion", "switch"]
        } else if is_analysing("prePromotionAnalysisRunStatus") {
            &["pre-promotion"]
        } else if !status.get("pauseConditions").is_empty() {
            &["pause"]
        } else if status.at("blueGreen.scaleUpPreviewCheckPoint").is_true() {
            &["scale the preview up", "switch"]
        } else {
            &["start the preview"]
        };
    actions.iter().find_map(|action| find(stages, action))
}

fn of_flagger(live: Object, stages: &[Stage]) -> Option<usize> {
    let status = live.status();
    let weight = status.get("canaryWeight").int().unwrap_or(0);
    match status.get("phase").str()? {
        "WaitingPromotion" | "Promoting" => find(stages, "update the primary"),
        "Finalising" => find(stages, "stop the canary"),
        _ if status.get("iterations").int() > Some(0) => {
            stages.iter().position(|stage| stage.path.ends_with("/iterations"))
        }
        _ if weight > 0 => stages.iter().position(|stage| stage.action == format!("weight {weight}")),
        _ => Some(0),
    }
}
