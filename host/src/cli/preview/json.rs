//! `preview --format json`.

use rollguard::change::{Cause, Safeguard};
use rollguard_engine::preview::{Preview, Touched};
use rollguard_engine::report::{JsonObject, JsonRelease, with_releases};
use serde::Serialize;

use crate::cli::traffic::plan::json::{JsonPlan, plan};

#[derive(Serialize)]
struct JsonPreview<Report> {
    #[serde(flatten)]
    report: Report,
    fixed: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonTouched<'a> {
    #[serde(flatten)]
    release: JsonRelease<'a>,
    effect: &'a str,
    reason: &'a str,
    causes: Vec<JsonField<'a>>,
    lost_safeguards: Vec<JsonField<'a>>,
    plan: Option<JsonPlan<'a>>,
}

#[derive(Serialize)]
struct JsonField<'a> {
    object: JsonObject<'a>,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<&'a str>,
    description: &'a str,
}

pub fn report<'a>(preview: &'a Preview, namespace: Option<&'a str>) -> impl Serialize {
    let cause = |Cause { object, path, effect, description }: &'a Cause| JsonField {
        object: object.into(),
        path,
        effect: Some(effect),
        description,
    };
    let safeguard = |Safeguard { object, path, description }: &'a Safeguard| JsonField {
        object: object.into(),
        path,
        effect: None,
        description,
    };
    let touched = |Touched { release, consequence, .. }: &'a Touched| JsonTouched {
        release: JsonRelease::new(release, namespace),
        effect: &consequence.effect,
        reason: &consequence.reason,
        causes: consequence.causes.iter().map(cause).collect(),
        lost_safeguards: consequence.lost_safeguards.iter().map(safeguard).collect(),
        plan: consequence.plan.as_ref().map(|release| plan(release, None)),
    };
    let report = with_releases(&preview.report, preview.touched.iter().map(touched).collect(), namespace);
    JsonPreview { report, fixed: preview.fixed }
}
