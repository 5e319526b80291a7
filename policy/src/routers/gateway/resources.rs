//! The Gateway API's objects on their own.

use super::{Backend, GATEWAY, Route};
use crate::model::{Kind, Namespace, Node, Object};
use crate::references::Needs;
use crate::routers::{RoutingKind, WeightList};

pub(super) const KINDS: &[RoutingKind] = &[
    route_kind(Kind::HTTP_ROUTE, "httproutes"),
    route_kind(Kind::GRPC_ROUTE, "grpcroutes"),
    route_kind(Kind::TCP_ROUTE, "tcproutes"),
    route_kind(Kind::TLS_ROUTE, "tlsroutes"),
    RoutingKind::new(GATEWAY, "gateways"),
    RoutingKind::new(Kind::REFERENCE_GRANT, "referencegrants").with_needs(needs_of_grant),
];

const fn route_kind(kind: Kind<'static>, plural: &'static str) -> RoutingKind {
    RoutingKind::new(kind, plural).with_needs(needs_of_route).with_weights(weights)
}

/// The `name` of every backend of a route.
pub fn backend_names(route: Object<'_>) -> Vec<Node<'_>> {
    Route(route).backends().map(|backend| backend.0.get("name")).collect()
}

fn weights(route: Object<'_>) -> Vec<WeightList<'_>> {
    let weights = |backends| WeightList {
        max: Backend::MAX_WEIGHT,
        ..WeightList::relative(backends, 1, "the API server will reject the route")
    };
    Route(route).rules().map(|rule| weights(rule.0.get("backendRefs"))).collect()
}

fn needs_of_grant<'a>(grant: Object<'a>, needs: &mut Needs<'a>) {
    for namespace in grant.at("spec.from").items().filter_map(|from| from.get("namespace").text()) {
        needs.named(Kind::NAMESPACE, Namespace::ANY, namespace);
    }
}

fn needs_of_route<'a>(route: Object<'a>, needs: &mut Needs<'a>) {
    let route = Route(route);
    let backends = route.rules().flat_map(|rule| rule.backends().chain(rule.mirrors()));
    for backend in backends.filter(|backend| backend.kind() == Kind::SERVICE) {
        let Some(name) = backend.name() else { continue };
        needs.named(Kind::SERVICE, backend.namespace(), name).required_by(backend.0.get("name"));
    }
    for parent in route.parents().filter(|parent| parent.kind() == GATEWAY) {
        let Some(name) = parent.name() else { continue };
        needs.named(GATEWAY, parent.namespace(), name);
    }
    let Some(home) = route.0.namespace().0 else { return };
    needs.named(Kind::NAMESPACE, Namespace::ANY, home);
    for (backend, _) in route.backends_needing_grants() {
        // After every grant that could allow the route come those that explain a refusal.
        needs.referring_to(
            Kind::REFERENCE_GRANT,
            backend.namespace(),
            (Kind::NAMESPACE, Namespace::ANY, home),
        );
        needs.all(Kind::REFERENCE_GRANT, backend.namespace());
        needs.referring_to(
            Kind::REFERENCE_GRANT,
            route.0.namespace(),
            (Kind::NAMESPACE, Namespace::ANY, home),
        );
    }
}
