//! A Rollout's TraefikService. Its backends are judged by the `routing/` rules.

family! {
    api_group,
    invalid_settings,
}
