//! A Rollout's ALB Ingresses.

use crate::model::routers::Router;

family! {
    concerns: |subject, _| Router::Alb.is_used_by(subject);
    action_not_routed,
    action_not_used,
    ingress_not_listed,
    instance_targets,
    invalid_settings,
    managed_route_deleted,
    unreadable_ingress,
}
