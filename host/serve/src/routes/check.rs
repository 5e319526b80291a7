//! `POST /v1/check`: plain JSON, for OPA's `http.send`, Kyverno and scripts.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::App;
use super::body::Posted;
use crate::gate::Origin;
use crate::verdict::Verdict;
use crate::write::{self, AdmissionRequest, Asked};
use rollguard_engine::report;
use rollguard_manifests::Manifests;

#[derive(Deserialize)]
#[serde(expecting = "a map")]
struct Question<'a> {
    #[serde(borrow)]
    request: Option<AdmissionRequest<'a>>,
    #[serde(borrow)]
    objects: Option<Vec<&'a RawValue>>,
}

enum Subject {
    Write(Asked),
    Bundle(Manifests),
}

#[derive(Serialize)]
struct Answer<'a, Findings> {
    allowed: bool,
    denials: &'a [String],
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(flatten)]
    findings: Findings,
}

/// Every verdict has the status 200, because Kyverno takes any other as a failure of the call.
pub async fn answer(State(app): State<Arc<App>>, posted: Posted) -> Response {
    let origin = Origin { route: "check", uid: None, may_see_cache: posted.caller.is_authenticated };
    let verdict = match read(&posted) {
        Ok(Subject::Write(write)) => app.gate.write(write, origin).await,
        Ok(Subject::Bundle(objects)) => app.gate.bundle(objects, origin).await,
        Err(error) => return app.refuse_as_malformed(&error),
    };
    Json(as_json(&verdict)).into_response()
}

pub(super) fn as_json(verdict: &Verdict) -> impl Serialize {
    Answer {
        allowed: verdict.is_allowed(),
        denials: &verdict.decision.denials,
        warnings: &verdict.decision.warnings,
        error: verdict.failure.as_ref().map(ToString::to_string),
        findings: report::findings(&verdict.decision.diagnostics),
    }
}

fn read(posted: &Posted) -> Result<Subject> {
    match posted.json("a JSON request")? {
        Question { request: Some(request), objects: None } => Ok(Subject::Write(request.read()?)),
        Question { request: None, objects: Some(objects) } => {
            let manifest = |(number, object)| {
                write::manifest(object).map(Arc::new).with_context(|| format!("`objects[{number}]`"))
            };
            Ok(Subject::Bundle(objects.into_iter().enumerate().map(manifest).collect::<Result<_>>()?))
        }
        _ => bail!("the body needs either `objects`, a list, or `request`, an admission request"),
    }
}
