//! Gateway API routes, and Rollouts that drive them through the plugin.

mod backend_not_in_route;
mod invalid_backend_port;
mod invalid_plugin_settings;
mod missing_reference_grant;
mod route_not_attached;
mod route_not_driven;
mod rule_deleted_by_plugin;
mod rule_serves_nothing;
mod step_ignored_by_plugin;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::gateway::GROUP;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        backend_not_in_route,
        invalid_backend_port,
        invalid_plugin_settings,
        missing_reference_grant,
        route_not_attached,
        route_not_driven,
        rule_deleted_by_plugin,
        rule_serves_nothing,
        step_ignored_by_plugin
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    match Canary::of(subject) {
        Some(canary) => canary.router("plugins").is_some(),
        None => subject.kind().group == GROUP,
    }
}
