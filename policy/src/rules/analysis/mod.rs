//! Analyses that cannot start, cannot fail or cannot pass.
//!
//! A fault in a template is reported once, on the template. One that arises from how it is called
//! is reported on the Rollout or Experiment that calls it.

mod faults;
pub(super) mod runs;

mod cannot_fail;
mod cannot_pass;
mod conflicting_templates;
mod empty_result_errors;
mod invalid_argument;
mod invalid_condition;
mod invalid_metric;
mod invalid_provider;
mod job_without_deadline;
mod misses_release;
mod missing_argument;
mod misspelt_argument;
mod runs_forever;
mod template_cycle;
mod unmatched_metric_pattern;
mod unresolved_placeholder;
mod wrong_scope;

use super::family::{Family, register};
use super::prelude::*;
use crate::model::analysis::Call;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        cannot_fail,
        cannot_pass,
        conflicting_templates,
        empty_result_errors,
        invalid_argument,
        invalid_condition,
        invalid_metric,
        invalid_provider,
        job_without_deadline,
        misses_release,
        missing_argument,
        misspelt_argument,
        runs_forever,
        template_cycle,
        unmatched_metric_pattern,
        unresolved_placeholder,
        wrong_scope
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    match subject.kind() {
        Kind::ROLLOUT => !Call::all(subject).is_empty(),
        kind => KINDS.contains(&kind),
    }
}

/// The kinds that call analyses, hold metrics, or both.
const KINDS: &[Kind] = crate::schema::argo::KINDS;
