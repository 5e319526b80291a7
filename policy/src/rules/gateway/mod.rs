//! Gateway API routes, and Rollouts that drive them through the plugin.

family! {
    concerns: |subject, _| match Canary::of(subject) {
        Some(canary) => canary.router("plugins").is_some(),
        None => subject.kind().group == GROUP,
    };
    backend_not_in_route,
    invalid_backend_port,
    invalid_plugin_settings,
    missing_reference_grant,
    route_not_attached,
    route_not_driven,
    rule_deleted_by_plugin,
    rule_serves_nothing,
    step_ignored_by_plugin,
}

use super::Context;
use crate::model::Node;
use crate::model::gateway::GROUP;
use crate::model::gateway::{Plugin, Route, RouteKind};
use crate::model::rollout::Canary;

/// The given routes that the plugin drives, each with the name or selector that chooses it.
pub(super) fn driven_routes<'a>(plugin: Plugin<'a>, cx: &Context<'a>) -> Vec<(Route<'a>, Node<'a>)> {
    let routes = RouteKind::ALL.into_iter().flat_map(|of| cx.related(of.kind)).map(Route);
    routes.filter_map(|route| Some((route, plugin.claim_on(route)?))).collect()
}
