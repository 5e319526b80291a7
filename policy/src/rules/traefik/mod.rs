//! A Rollout's TraefikService. Its backends are judged by the `routing/` rules.

use crate::model::routers::Router;

family! {
    concerns: |subject, _| Router::Traefik.is_used_by(subject);
    api_group,
    invalid_settings,
}
