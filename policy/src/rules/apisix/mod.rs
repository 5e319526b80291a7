//! A Rollout's ApisixRoute. Its rules and backends are judged by the `routing/` rules.

family! {
    invalid_settings,
    route_name_taken,
}
