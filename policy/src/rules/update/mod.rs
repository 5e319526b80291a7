//! Changes to a live object that the API server will refuse.

mod cel;
mod pending;

use crate::model::Kind;

family! {
    concerns: |_, cx| cx.previous.is_some();
    immutable_data,
    immutable_field,
    immutable_selector,
    job,
    leftover_field,
    list_key,
    metadata,
    null_field,
    pod,
    selector_mismatch,
    service,
    stored_version,
    transition_rule,
    unchecked,
    volume,
    volume_claim,
}

/// What the rules of this family import.
mod prelude {
    pub(super) use serde_json::Value;

    pub(super) use super::pending::Update;
    pub(super) use crate::apply::json::Edit;
    pub(super) use crate::rules::prelude::*;
}

const JOB: Kind = Kind::new("batch", "Job");
