//! `POST /v1/gatekeeper`: an external data provider for OPA Gatekeeper.
//!
//! A key can only be a string, so each is an admission request as JSON text.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::body::Posted;
use super::{App, check};
use crate::failure::Failure;
use crate::gate::Origin;
use crate::write::{AdmissionRequest, Asked};

#[derive(Deserialize)]
#[serde(expecting = "a map")]
struct ProviderRequest {
    request: Keys,
}

#[derive(Deserialize)]
#[serde(expecting = "a map")]
struct Keys {
    #[serde(default)]
    keys: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProviderResponse {
    api_version: &'static str,
    kind: &'static str,
    response: Items,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Items {
    idempotent: bool,
    items: Vec<Item>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_error: Option<String>,
}

#[derive(Serialize)]
struct Item {
    key: String,
    #[serde(flatten)]
    result: ItemResult,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum ItemResult {
    Value(Box<RawValue>),
    Error(String),
}

pub async fn answer(State(app): State<Arc<App>>, posted: Posted) -> Response {
    let keys = match posted.json("a ProviderRequest") {
        Ok(ProviderRequest { request }) => request.keys,
        Err(error) => return app.refuse_as_malformed(&error),
    };
    let origin = Origin { route: "gatekeeper", uid: None, may_see_cache: posted.caller.is_authenticated };
    let response = match judge(&app, keys, origin).await {
        Ok(items) => {
            let used_cache = origin.may_see_cache && app.gate.cache.is_some();
            Items { idempotent: !used_cache, items, system_error: None }
        }
        // Gatekeeper caches the error of an item, so one that may pass must not go there.
        Err(failure) => Items { system_error: Some(failure.to_string()), ..Items::default() },
    };
    let api_version = "externaldata.gatekeeper.sh/v1beta1";
    Json(ProviderResponse { api_version, kind: "ProviderResponse", response }).into_response()
}

async fn judge(app: &App, keys: Vec<String>, origin: Origin<'_>) -> Result<Vec<Item>, Failure> {
    let (start, mut items) = (Instant::now(), Vec::new());
    for key in keys {
        if start.elapsed() > app.gate.timeout {
            return Err(Failure::Timeout);
        }
        let result = match read(&key) {
            Err(error) => ItemResult::Error(format!("{error:#}")),
            Ok(write) => {
                let mut verdict = app.gate.write(write, origin).await;
                match verdict.failure.take() {
                    None => ItemResult::Value(
                        to_raw_value(&check::as_json(&verdict)).expect("it has string keys"),
                    ),
                    Some(Failure::InvalidObject(reason)) => ItemResult::Error(reason),
                    Some(transient) => return Err(transient),
                }
            }
        };
        items.push(Item { key, result });
        // A run of bad keys never waits for a worker, and would keep this thread from other requests.
        tokio::task::coop::consume_budget().await;
    }
    Ok(items)
}

fn read(key: &str) -> Result<Asked> {
    let request: AdmissionRequest =
        serde_json::from_str(key).context("the key is not an admission request")?;
    request.read()
}
