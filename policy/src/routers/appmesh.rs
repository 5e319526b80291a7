//! AWS App Mesh: weights in the VirtualRouter behind a VirtualService, between two VirtualNodes.

use super::{Named, Role, Route, Router, Sides};
use crate::collect::Collect;
use crate::model::rollout::Canary;
use crate::model::{Kind, Node, Object};

pub const VIRTUAL_NODE: Kind = Kind::new("appmesh.k8s.aws", "VirtualNode");
pub const VIRTUAL_ROUTER: Kind = Kind::new("appmesh.k8s.aws", "VirtualRouter");
pub const VIRTUAL_SERVICE: Kind = Kind::new("appmesh.k8s.aws", "VirtualService");

/// The fields of `trafficRouting.appMesh` that name the two VirtualNodes.
pub fn virtual_nodes(settings: Node<'_>) -> Sides<'_> {
    let group = settings.get("virtualNodeGroup");
    Sides { stable: group.at("stableVirtualNodeRef.name"), canary: group.at("canaryVirtualNodeRef.name") }
}

/// The VirtualRouter that provides a VirtualService.
pub fn virtual_router(virtual_service: Object<'_>) -> Option<Named<'_>> {
    let reference = virtual_service.at("spec.provider.virtualRouter.virtualRouterRef");
    let named = Named::by(VIRTUAL_ROUTER, reference.get("name"))?;
    Some(Named { namespace: named.namespace.unless_named_by(reference.get("namespace")), ..named })
}

/// The routes of the Rollout's VirtualRouter. Without `routes` it owns all that reach either node.
pub(super) fn routes<'a>(canary: Canary<'a>, router: Object<'a>) -> Option<Vec<Route<'a>>> {
    let settings = Router::AppMesh.settings(canary)?;
    let wanted = settings.at("virtualService.routes").items().filter_map(Node::text).into_set();
    let home = settings.object().namespace();
    let route = |node: Node<'a>| {
        let types = ["httpRoute", "tcpRoute", "http2Route", "grpcRoute"].map(|key| node.get(key));
        let body = types.into_iter().find(|body| body.exists()).unwrap_or(types[0]);
        let targets = body.at("action.weightedTargets");
        let mut route = Route::new(node, targets, virtual_nodes(settings), "virtualNodeRef.name", "port");
        for target in &mut route.backends {
            if !home.unless_named_by(target.node.at("virtualNodeRef.namespace")).may_be(home) {
                target.role = Role::Other;
            }
        }
        let listed = if wanted.is_empty() {
            route.backends.iter().any(|target| target.is_stable_or_canary())
        } else {
            route.name().is_some_and(|name| wanted.contains(name))
        };
        route.listed(listed)
    };
    Some(router.at("spec.routes").items().map(route).collect())
}
