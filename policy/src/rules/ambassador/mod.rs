//! A Rollout's Ambassador Mappings.

family! {
    canary_name_taken,
    invalid_settings,
    mapping_has_weight,
    wrong_service,
}
