//! `POST /validate`: a validating webhook for `admission.k8s.io/v1`.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use serde::{Deserialize, Serialize};

use super::App;
use super::body::Posted;
use crate::gate::Origin;
use crate::write::{AdmissionRequest, Asked};

const API_VERSION: &str = "admission.k8s.io/v1";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a map")]
struct Question<'a> {
    api_version: String,
    #[serde(borrow)]
    request: AdmissionRequest<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    api_version: &'static str,
    kind: &'static str,
    response: AdmissionResponse,
}

#[derive(Serialize)]
struct AdmissionResponse {
    uid: String,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Status {
    code: u16,
    message: String,
}

pub async fn answer(State(app): State<Arc<App>>, posted: Posted) -> Response {
    let (uid, write) = match read(&posted) {
        Ok(request) => request,
        Err(error) => return app.refuse_as_malformed(&error),
    };
    // An API server has no client certificate unless its administrator gives it one.
    let verdict =
        app.gate.write(write, Origin { route: "validate", uid: Some(&uid), may_see_cache: true }).await;

    let code =
        if verdict.failure.is_some() { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::FORBIDDEN };
    let allowed = verdict.is_allowed();
    let status =
        (!allowed).then(|| Status { code: code.as_u16(), message: verdict.decision.denials.join("\n") });
    let response = AdmissionResponse { uid, allowed, status, warnings: verdict.decision.warnings };
    Json(Answer { api_version: API_VERSION, kind: "AdmissionReview", response }).into_response()
}

fn read(posted: &Posted) -> Result<(String, Asked)> {
    let Question { api_version, mut request } = posted.json("an AdmissionReview")?;
    ensure!(api_version == API_VERSION, "only {API_VERSION} is served");
    Ok((request.uid.take().context("the request has no `uid`")?, request.read()?))
}
