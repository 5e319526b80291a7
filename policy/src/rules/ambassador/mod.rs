//! A Rollout's Ambassador Mappings.

use crate::model::routers::Router;

family! {
    concerns: |subject, _| Router::Ambassador.is_used_by(subject);
    canary_name_taken,
    invalid_settings,
    mapping_has_weight,
    wrong_service,
}
