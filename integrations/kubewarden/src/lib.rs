//! rollguard's policy behind Kubewarden's waPC protocol, since Kubewarden cannot load components.
//!
//! It sees one object at a time, so it decides as `rollguard serve` does with no cluster.

#![cfg(target_arch = "wasm32")]

mod admission;

use serde::Deserialize;
use serde_json::json;
use wapc_guest::{CallResult, register_function};

use admission::{Request, Settings};

#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("protocol_version", |_| Ok(br#""v1""#.to_vec()));
    register_function("validate_settings", validate_settings);
    register_function("validate", validate);
}

fn validate_settings(payload: &[u8]) -> CallResult {
    let settings = serde_json::from_slice::<Option<Settings>>(payload).map_err(|error| error.to_string());
    let problem = settings.and_then(|settings| settings.unwrap_or_default().verify()).err();
    Ok(serde_json::to_vec(&json!({"valid": problem.is_none(), "message": problem}))?)
}

/// An error here is a failed evaluation to Kubewarden.
fn validate(payload: &[u8]) -> CallResult {
    #[derive(Deserialize)]
    struct ValidationRequest<'a> {
        #[serde(borrow)]
        request: Request<'a>,
        settings: Option<Settings>,
    }
    let ValidationRequest { request, settings } = serde_json::from_slice(payload)?;
    let verdict = request.judge(&settings.unwrap_or_default())?;
    let mut response = json!({"accepted": verdict.allowed});
    if !verdict.allowed {
        response["code"] = 403.into();
        response["message"] = verdict.denials.join("\n").into();
    }
    if !verdict.warnings.is_empty() {
        response["warnings"] = verdict.warnings.into();
    }
    Ok(serde_json::to_vec(&response)?)
}
