//! A Rollout's ApisixRoute. Its rules and backends are judged by the `routing/` rules.

use crate::model::routers::Router;

family! {
    concerns: |subject, _| Router::Apisix.is_used_by(subject);
    invalid_settings,
    route_name_taken,
}
