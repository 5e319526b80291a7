//! Flagger's Canaries and MetricTemplates.

mod affinity_not_rewritten;
mod analysis_cannot_fail;
mod autoscaler_not_copied;
mod deadline_too_short;
mod invalid_canary;
mod invalid_duration;
mod invalid_metric_template;
mod invalid_threshold;
mod invalid_weights;
mod metric_without_query;
mod missing_query_input;
mod overwrites_object;
mod primary_scaler_paused;
mod provider_not_wired;
mod route_bypasses_split;
mod selector_misses_primary;
mod service_selects_target;
mod shared_config;
mod shared_target;
mod template_in_other_namespace;
mod unknown_field;
mod unknown_kind;
mod unsupported_by_provider;
mod unsupported_selector;
mod wrong_target_port;

use super::family::{Family, register};
use super::prelude::*;
use crate::model::configuration;
use crate::model::flagger::FlaggerCanary;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        affinity_not_rewritten,
        analysis_cannot_fail,
        autoscaler_not_copied,
        deadline_too_short,
        invalid_canary,
        invalid_duration,
        invalid_metric_template,
        invalid_threshold,
        invalid_weights,
        metric_without_query,
        missing_query_input,
        overwrites_object,
        primary_scaler_paused,
        provider_not_wired,
        route_bypasses_split,
        selector_misses_primary,
        service_selects_target,
        shared_config,
        shared_target,
        template_in_other_namespace,
        unknown_field,
        unknown_kind,
        unsupported_by_provider,
        unsupported_selector,
        wrong_target_port
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    unknown_kind::API.may_be_meant_by(subject.kind()) || configuration::KINDS.contains(&subject.kind())
}

/// The Deployment or DaemonSet that a Canary releases, if it was given.
fn target_of<'a>(canary: FlaggerCanary<'a>, cx: &Context<'a>) -> Option<Object<'a>> {
    let (kind, name) = canary.workload()?;
    cx.named_by(kind, name)
}

/// True, too, of a `${VARIABLE}` that Flux fills in before it applies the manifest.
fn may_be_http_url(text: &str) -> bool {
    let scheme = text.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https")) || text.starts_with('$')
}
