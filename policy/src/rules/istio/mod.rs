//! A Rollout's VirtualServices and DestinationRule.

mod view;

pub(super) use view::View;

use crate::model::routers::Router;

family! {
    concerns: |subject, _| Router::Istio.is_used_by(subject);
    destination_dropped,
    duplicate_destination,
    empty_route_list,
    invalid_settings,
    managed_route_deleted,
    route_shadowed,
    route_step_fails,
    routes_multiplied,
    routes_omitted,
    subset_not_found,
    subset_pruned,
    subset_without_pods,
    unrelated_route,
    wrong_host,
}
