//! A Rollout's App Mesh objects. Its routes and targets are also judged by the `routing/` rules.

mod invalid_router;
mod invalid_settings;
mod node_without_pods;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::appmesh::APP_MESH;

pub(super) const FAMILY: Family = register!(concerns, [invalid_router, invalid_settings, node_without_pods]);

fn concerns(subject: Object, _: &Context) -> bool {
    APP_MESH.is_used_by(subject)
}
