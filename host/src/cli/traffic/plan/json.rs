//! `plan --format json`.

use rollguard::traffic::{Release, Side, Stage};
use serde::Serialize;

use super::Planned;
use rollguard_engine::report::JsonObject;

#[derive(Serialize)]
struct Report<'a> {
    plans: Vec<JsonPlan<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JsonPlan<'a> {
    object: JsonObject<'a>,
    strategy: &'a str,
    replicas: u32,
    stages: Vec<JsonStage<'a>>,
    current_stage: Option<u32>,
    peak_pods: u32,
    least_seconds: u64,
    open_ended: bool,
    notes: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonStage<'a> {
    action: &'a str,
    path: &'a str,
    asked_percent: f64,
    delivered_percent: f64,
    stable: Side,
    canary: Side,
    peak_pods: u32,
    least_seconds: u64,
    open_ended: bool,
    on_abort: &'a str,
}

pub(super) fn report(plans: &[Planned]) -> impl Serialize {
    Report { plans: plans.iter().map(|planned| plan(&planned.release, planned.current)).collect() }
}

pub fn plan(release: &Release, current: Option<u32>) -> JsonPlan<'_> {
    JsonPlan {
        object: (&release.object).into(),
        strategy: &release.strategy,
        replicas: release.replicas,
        stages: release.stages.iter().map(stage).collect(),
        current_stage: current,
        peak_pods: release.peak_pods,
        least_seconds: release.least_seconds,
        open_ended: release.open_ended,
        notes: &release.notes,
    }
}

fn stage(stage: &Stage) -> JsonStage<'_> {
    JsonStage {
        action: &stage.action,
        path: &stage.path,
        asked_percent: stage.asked_percent,
        delivered_percent: stage.delivered_percent,
        stable: stage.stable,
        canary: stage.canary,
        peak_pods: stage.peak_pods,
        least_seconds: stage.least_seconds,
        open_ended: stage.open_ended,
        on_abort: &stage.on_abort,
    }
}
