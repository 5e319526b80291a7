//! Flagger's Canaries and MetricTemplates.

family! {
    concerns: |subject, _| subject.kind().group == Kind::FLAGGER_CANARY.group;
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
    provider_not_wired,
    service_selects_target,
    shared_target,
    template_in_other_namespace,
    unknown_field,
    unknown_kind,
    unsupported_by_provider,
    unsupported_selector,
    wrong_target_port,
}

use super::Context;
use crate::model::Kind;
use crate::model::Object;
use crate::model::flagger::FlaggerCanary;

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
