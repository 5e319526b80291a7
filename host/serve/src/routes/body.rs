//! Reads a request's body within bounds of size, time and memory.

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::response::Response;
use futures::StreamExt;
use http::StatusCode;
use serde::Deserialize;
use tokio::sync::OwnedSemaphorePermit;

use super::{App, Caller};

/// The API server takes objects of up to 3 MiB, and an update carries two.
const BODY_BYTES: usize = 7 << 20;

pub(super) const ALL_BODIES_BYTES: usize = 64 << 20;

/// A whole body, whatever its `Content-Type`: Kyverno sends none.
pub struct Posted {
    pub caller: Caller,
    bytes: Vec<u8>,
    /// Taken as the bytes arrive, so that a client cannot hold memory just by promising to send.
    memory: Option<OwnedSemaphorePermit>,
}

type Refusal = (StatusCode, &'static str);

impl FromRequest<Arc<App>> for Posted {
    type Rejection = Response;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Response> {
        let caller = request.extensions().get().copied().unwrap_or(Caller { is_authenticated: false });
        if app.require_client_cert && !caller.is_authenticated {
            return Err(app.refuse(StatusCode::FORBIDDEN, "a client certificate is required"));
        }
        let mut posted = Self { caller, bytes: Vec::new(), memory: None };
        let read = tokio::time::timeout(app.client_timeout, posted.read(request.into_body(), app)).await;
        match read.unwrap_or(Err((StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time"))) {
            Ok(()) => Ok(posted),
            Err((status, reason)) => Err(app.refuse(status, reason)),
        }
    }
}

impl Posted {
    /// `what` the body should be, for the error.
    pub fn json<'a, T: Deserialize<'a>>(&'a self, what: &str) -> anyhow::Result<T> {
        serde_json::from_slice(self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes))
            .map_err(|error| anyhow::anyhow!("the body is not {what}: {error}"))
    }

    async fn read(&mut self, body: Body, app: &App) -> Result<(), Refusal> {
        const TOO_LARGE: Refusal = (StatusCode::PAYLOAD_TOO_LARGE, "the body is larger than 7 MiB");
        if body.size_hint().lower() > BODY_BYTES as u64 {
            return Err(TOO_LARGE);
        }
        let mut chunks = body.into_data_stream();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| (StatusCode::BAD_REQUEST, "the body was cut short"))?;
            if self.bytes.len() + chunk.len() > BODY_BYTES {
                return Err(TOO_LARGE);
            }
            let permit = app.body_bytes.clone().try_acquire_many_owned(chunk.len() as u32);
            let permit =
                permit.map_err(|_| (StatusCode::SERVICE_UNAVAILABLE, "too many large requests at once"))?;
            match &mut self.memory {
                Some(memory) => memory.merge(permit),
                None => self.memory = Some(permit),
            }
            self.bytes.extend_from_slice(&chunk);
        }
        Ok(())
    }
}
