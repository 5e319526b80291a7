//! Tells the faults that stop a Rollout or a Canary from being accepted at all.
//!
//! One rule may find both such faults and others, and a finding has no field for the difference. So this
//! goes by the endings that the messages share. `tests/change/` holds the two together.

use crate::api::validate::{Finding, Severity};

/// Each has a space, which no name in a message can have.
const ENDINGS: &[&str] = &[
    "Canary will be rejected",
    "Rollout is rejected",
    "Rollout will be rejected",
    "is rejected as `InvalidSpec`",
    "reject the Rollout",
    "so the API server refuses it",
    "so the object is refused",
    "this analysis is rejected",
];

pub(crate) fn is_rejection(finding: &Finding) -> bool {
    finding.severity == Severity::Error && ENDINGS.iter().any(|ending| finding.message.contains(ending))
}
