//! The annotation that switches a rule off for one object.

mod invalid_annotation;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(concerns, [invalid_annotation]);

fn concerns(_: Object, _: &Context) -> bool {
    true
}

/// Its value has a `rule-id: reason` line for each rule.
const ANNOTATION: &str = "rollguard/ignore";

/// Whether `object` ignores `rule`, and says why.
pub(super) fn covers(object: Object, rule: &str) -> bool {
    entries(object).any(|(id, reason)| id == rule && !reason.is_empty())
}

/// The rule id and the reason on each line.
fn entries(object: Object<'_>) -> impl Iterator<Item = (&str, &str)> {
    let lines = object.annotation(ANNOTATION).str().unwrap_or_default().lines();
    lines
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.split_once(':').unwrap_or((line, "")))
        .map(|(id, reason)| (id.trim(), reason.trim()))
}
