//! A Rollout's App Mesh objects. Its routes and targets are also judged by the `routing/` rules.

family! {
    invalid_router,
    invalid_settings,
    node_without_pods,
}
