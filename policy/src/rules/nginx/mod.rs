//! A Rollout's NGINX Ingresses.

use crate::model::routers::Router;

family! {
    concerns: |subject, _| Router::Nginx.is_used_by(subject);
    canary_annotation,
    canary_conflict,
    canary_service_reused,
    ingress_not_listed,
    invalid_settings,
    stable_not_routed,
    unreadable_ingress,
}
