//! Changes to a live object that the API server will refuse.

mod pending;

mod field_conflict;
mod immutable_data;
mod immutable_field;
mod immutable_selector;
mod job;
mod leftover_field;
mod list_key;
mod metadata;
mod null_field;
mod pod;
mod selector_mismatch;
mod service;
mod stored_version;
mod transition_rule;
mod unchecked;
mod volume;
mod volume_claim;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        field_conflict,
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
        volume_claim
    ]
);

fn concerns(_: Object, cx: &Context) -> bool {
    cx.previous.is_some()
}

/// What the rules of this family import.
mod prelude {
    pub(super) use serde_json::Value;

    pub(super) use super::pending::Update;
    pub(super) use crate::apply::json::Edit;
    pub(super) use crate::rules::prelude::*;
}

const JOB: Kind = Kind::new("batch", "Job");
