//! A Rollout's VirtualServices and DestinationRule.

mod view;

mod destination_dropped;
mod duplicate_destination;
mod empty_route_list;
mod invalid_settings;
mod managed_route_deleted;
mod route_shadowed;
mod route_step_fails;
mod routes_multiplied;
mod routes_omitted;
mod split_bypassed;
mod subset_not_found;
mod subset_pruned;
mod subset_without_pods;
mod unrelated_route;
mod wrong_host;

pub(super) use view::View;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::istio::{ISTIO, PLUGIN};

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        destination_dropped,
        duplicate_destination,
        empty_route_list,
        invalid_settings,
        managed_route_deleted,
        route_shadowed,
        route_step_fails,
        routes_multiplied,
        routes_omitted,
        split_bypassed,
        subset_not_found,
        subset_pruned,
        subset_without_pods,
        unrelated_route,
        wrong_host
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    ISTIO.is_used_by(subject) || PLUGIN.is_used_by(subject)
}
