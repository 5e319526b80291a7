//! The HTTP routes.

mod admission;
mod body;
mod check;
mod gatekeeper;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use tokio::sync::Semaphore;

use super::gate::Gate;

/// What the routes share.
pub struct App {
    gate: Gate,
    client_timeout: Duration,
    require_client_cert: bool,
    /// A permit for each byte of request body that may be in memory.
    body_bytes: Arc<Semaphore>,
    is_draining: AtomicBool,
}

/// Who is at the other end of a request's connection.
#[derive(Clone, Copy)]
pub struct Caller {
    /// It showed a certificate that the client CA signed.
    pub is_authenticated: bool,
}

pub fn router(app: Arc<App>) -> Router {
    Router::new()
        .route("/validate", post(admission::answer))
        .route("/v1/check", post(check::answer))
        .route("/v1/gatekeeper", post(gatekeeper::answer))
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .with_state(app)
}

impl App {
    pub fn new(gate: Gate, client_timeout: Duration, require_client_cert: bool) -> Self {
        let body_bytes = Arc::new(Semaphore::new(body::ALL_BODIES_BYTES));
        Self { gate, client_timeout, require_client_cert, body_bytes, is_draining: AtomicBool::new(false) }
    }

    pub fn start_draining(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
    }

    pub fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::Relaxed)
    }

    /// The answer to a request that is not one to judge. The reason may quote it, so is not logged.
    fn refuse(&self, status: StatusCode, reason: &str) -> Response {
        self.gate.metrics.refusals.get_or_create(&[("status", status.as_str().to_owned())]).inc();
        tracing::debug!(status = status.as_u16(), "refused");
        (status, Json(serde_json::json!({"error": reason}))).into_response()
    }

    fn refuse_as_malformed(&self, error: &anyhow::Error) -> Response {
        self.refuse(StatusCode::BAD_REQUEST, &format!("{error:#}"))
    }
}

async fn readiness(State(app): State<Arc<App>>) -> (StatusCode, String) {
    let awaited = app.gate.cache.as_ref().map(|cache| cache.awaited_kinds()).unwrap_or_default();
    if app.is_draining() {
        (StatusCode::SERVICE_UNAVAILABLE, "draining\n".to_owned())
    } else if awaited.is_empty() {
        (StatusCode::OK, "ok\n".to_owned())
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, format!("still reading {}\n", awaited.join(", ")))
    }
}

async fn metrics(State(app): State<Arc<App>>) -> impl IntoResponse {
    (
        [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        app.gate.metrics.encode(),
    )
}
