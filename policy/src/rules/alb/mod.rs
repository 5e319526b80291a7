//! A Rollout's ALB Ingresses.

family! {
    action_not_routed,
    action_not_used,
    ingress_not_listed,
    instance_targets,
    invalid_settings,
    managed_route_deleted,
    unreadable_ingress,
}
