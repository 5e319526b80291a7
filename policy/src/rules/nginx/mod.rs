//! A Rollout's NGINX Ingresses.

family! {
    canary_annotation,
    canary_conflict,
    canary_service_reused,
    ingress_not_listed,
    invalid_settings,
    stable_not_routed,
    unreadable_ingress,
}
