//! AWS App Mesh: weights in the VirtualRouter behind a VirtualService, between two VirtualNodes.

use super::prelude::*;

pub const VIRTUAL_NODE: Kind = Kind::new("appmesh.k8s.aws", "VirtualNode");
pub const VIRTUAL_ROUTER: Kind = Kind::new("appmesh.k8s.aws", "VirtualRouter");
pub const VIRTUAL_SERVICE: Kind = Kind::new("appmesh.k8s.aws", "VirtualService");

pub const APP_MESH: &Profile = &Profile {
    name: "App Mesh",
    key: Key::BuiltIn(field("appMesh", SETTINGS).since(1, 2)),
    kinds: &[
        RoutingKind::new(VIRTUAL_NODE, "virtualnodes"),
        RoutingKind::new(VIRTUAL_ROUTER, "virtualrouters"),
        RoutingKind::new(VIRTUAL_SERVICE, "virtualservices").with_needs(needs_of_virtual_service),
    ],
    features: &[],
    read: |settings| Rc::new(AppMesh(settings)),
};

const SETTINGS: Shape = Struct(&[
    field("virtualService", Struct(&[required("name", Text), field("routes", TEXTS)])),
    field("virtualNodeGroup", NODE_GROUP),
]);
const NODE_GROUP: Shape =
    Struct(&[required("canaryVirtualNodeRef", NAMED), required("stableVirtualNodeRef", NAMED)]);

/// A Rollout's `trafficRouting.appMesh`.
struct AppMesh<'a>(Node<'a>);

impl<'a> Router<'a> for AppMesh<'a> {
    fn settings(&self) -> Node<'a> {
        self.0
    }

    fn objects(&self) -> Vec<Named<'a>> {
        named_by_each(VIRTUAL_SERVICE, [self.0.at("virtualService.name")])
    }

    /// Without `routes`, the Rollout owns all that reach either node.
    fn routes_in(&self, router: Object<'a>) -> Option<Vec<Route<'a>>> {
        if !router.is(VIRTUAL_ROUTER) {
            return None;
        }
        let wanted = self.listed_routes().items().filter_map(Node::text).into_set();
        let home = self.0.object().namespace();
        let route = |node: Node<'a>| {
            let types = ["httpRoute", "tcpRoute", "http2Route", "grpcRoute"].map(|key| node.get(key));
            let body = types.into_iter().find(|body| body.exists()).unwrap_or(types[0]);
            let targets = body.at("action.weightedTargets");
            let mut route = Route::new(node, targets, virtual_nodes(self.0), "virtualNodeRef.name", "port");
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

    fn leads_to(&self, virtual_service: Object<'a>) -> Option<Named<'a>> {
        virtual_router(virtual_service)
    }

    fn need_object(&self, virtual_service: Named<'a>, needs: &mut Needs<'a>) {
        needs.require(virtual_service).follow();
    }

    fn need_neighbours(&self, needs: &mut Needs<'a>) {
        let Sides { stable, canary } = virtual_nodes(self.0);
        for node in named_by_each(VIRTUAL_NODE, [stable, canary]) {
            needs.require(node);
        }
    }

    fn side_terms(&self) -> SideTerms<'a> {
        SideTerms {
            fields: virtual_nodes(self.0),
            noun: "VirtualNode",
            if_missing: "it will get no traffic",
            advice_without_list: None,
        }
    }

    fn route_list(&self) -> Option<RouteList<'a>> {
        Some(RouteList {
            key: "routes",
            names: self.listed_routes().items().collect(),
            routes_at: "spec.routes",
            if_missing: "the steps will move no traffic on it",
        })
    }

    fn routes_to_pick_from<'r>(&self, _: Object<'a>, routes: &'r [Route<'a>]) -> Vec<&'r Route<'a>> {
        if self.listed_routes().is_empty() { routes.iter().collect() } else { Vec::new() }
    }

    fn ports(&self) -> Ports {
        Ports::Unrelated
    }

    fn patch_targets(&self) -> Option<Vec<PatchTarget<'a>>> {
        None
    }
}

impl<'a> AppMesh<'a> {
    fn listed_routes(&self) -> Node<'a> {
        self.0.at("virtualService.routes")
    }
}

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

fn needs_of_virtual_service<'a>(virtual_service: Object<'a>, needs: &mut Needs<'a>) {
    if let Some(router) = virtual_router(virtual_service) {
        needs.require(router);
    }
}
