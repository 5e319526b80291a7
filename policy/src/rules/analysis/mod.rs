//! Analyses that cannot start, cannot fail or cannot pass.
//!
//! A fault in a template is reported once, on the template. One that arises from how it is called
//! is reported on the Rollout or Experiment that calls it.

use crate::model::Kind;
use crate::model::analysis::Call;

mod faults;
pub(super) mod runs;

family! {
    concerns: |subject, _| match subject.kind() {
        Kind::ROLLOUT => !Call::all(subject).is_empty(),
        kind => KINDS.contains(&kind),
    };
    cannot_fail,
    cannot_pass,
    conflicting_templates,
    empty_result_errors,
    invalid_argument,
    invalid_condition,
    invalid_metric,
    invalid_provider,
    misses_release,
    missing_argument,
    misspelt_argument,
    runs_forever,
    template_cycle,
    unmatched_metric_pattern,
    unresolved_placeholder,
    wrong_scope,
}

/// The kinds that call analyses, hold metrics, or both.
const KINDS: &[Kind] = super::rollout::schema::KINDS;
