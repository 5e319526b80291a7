//! A Rollout's App Mesh objects. Its routes and targets are also judged by the `routing/` rules.

use crate::model::routers::Router;

family! {
    concerns: |subject, _| Router::AppMesh.is_used_by(subject);
    invalid_router,
    invalid_settings,
    node_without_pods,
}
