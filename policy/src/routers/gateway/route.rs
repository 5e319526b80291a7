//! HTTPRoute, GRPCRoute, TCPRoute and TLSRoute, which share the shape that matters here.

use crate::model::{Kind, Namespace, Node, Object};

/// A kind of route, and the plugin's settings that choose routes of that kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RouteKind {
    pub kind: Kind<'static>,
    /// The setting that names one route, such as `httpRoute`.
    pub one: &'static str,
    /// The setting that lists several.
    pub several: &'static str,
    /// The setting that selects them by label.
    pub selector: &'static str,
}

impl RouteKind {
    pub const ALL: [Self; 4] = [
        Self {
            kind: Kind::HTTP_ROUTE,
            one: "httpRoute",
            several: "httpRoutes",
            selector: "httpRouteSelector",
        },
        Self {
            kind: Kind::GRPC_ROUTE,
            one: "grpcRoute",
            several: "grpcRoutes",
            selector: "grpcRouteSelector",
        },
        Self { kind: Kind::TCP_ROUTE, one: "tcpRoute", several: "tcpRoutes", selector: "tcpRouteSelector" },
        Self { kind: Kind::TLS_ROUTE, one: "tlsRoute", several: "tlsRoutes", selector: "tlsRouteSelector" },
    ];
}

#[derive(Clone, Copy, Debug)]
pub struct Route<'a>(pub Object<'a>);

impl<'a> Route<'a> {
    pub fn of(object: Object<'a>) -> Option<Self> {
        super::ROUTE_KINDS.contains(&object.kind()).then_some(Self(object))
    }

    /// Whether it routes requests, whose headers can be matched, and not whole connections.
    pub fn routes_requests(self) -> bool {
        self.0.is(Kind::HTTP_ROUTE) || self.0.is(Kind::GRPC_ROUTE)
    }

    pub fn rules(self) -> impl Iterator<Item = RouteRule<'a>> + Clone {
        self.0.at("spec.rules").items().map(RouteRule)
    }

    /// The backends of every rule.
    pub fn backends(self) -> impl Iterator<Item = Backend<'a>> + Clone {
        self.rules().flat_map(RouteRule::backends)
    }

    pub fn parents(self) -> impl Iterator<Item = Parent<'a>> + Clone {
        self.0.at("spec.parentRefs").items().map(Parent)
    }

    /// A route with no parent serves nothing, and is mostly a patch or a test's assertion.
    pub fn may_be_a_fragment(self) -> bool {
        self.parents().next().is_none()
    }

    /// The backends and mirrors that are known to be in another namespace, each with that namespace.
    /// A mesh route, which attaches only to Services, may use any.
    pub fn backends_needing_grants(self) -> impl Iterator<Item = (Backend<'a>, &'a str)> {
        let is_mesh =
            self.parents().map(|parent| parent.kind().name.starts_with("Service")).min() == Some(true);
        let backends = self.rules().flat_map(|rule| rule.backends().chain(rule.mirrors()));
        backends
            .filter(move |backend| !is_mesh && !backend.namespace().may_be(self.0.namespace()))
            .filter_map(|backend| Some((backend, backend.namespace().0?)))
    }
}

/// An item of a route's `spec.parentRefs`.
#[derive(Clone, Copy, Debug)]
pub struct Parent<'a>(pub Node<'a>);

impl<'a> Parent<'a> {
    pub fn name(self) -> Option<&'a str> {
        self.0.get("name").text()
    }

    pub fn kind(self) -> Kind<'a> {
        Kind::new(
            self.0.get("group").str().unwrap_or(super::GROUP),
            self.0.get("kind").text().unwrap_or("Gateway"),
        )
    }

    pub fn namespace(self) -> Namespace<'a> {
        self.0.object().namespace().unless_named_by(self.0.get("namespace"))
    }
}

/// An item of a route's `spec.rules`.
#[derive(Clone, Copy, Debug)]
pub struct RouteRule<'a>(pub Node<'a>);

impl<'a> RouteRule<'a> {
    pub fn backends(self) -> impl Iterator<Item = Backend<'a>> + Clone {
        self.0.get("backendRefs").items().map(Backend)
    }

    /// The first backend of that name. The plugin, too, compares nothing but names.
    pub fn backend(self, name: &str) -> Option<Backend<'a>> {
        self.backends().find(|backend| backend.name() == Some(name))
    }

    /// The backends that get a copy of its requests.
    pub fn mirrors(self) -> impl Iterator<Item = Backend<'a>> + Clone {
        let filters = self.0.get("filters").items();
        filters.filter_map(|filter| filter.at("requestMirror.backendRef").present()).map(Backend)
    }
}

/// An item of a rule's `backendRefs`.
#[derive(Clone, Copy, Debug)]
pub struct Backend<'a>(pub Node<'a>);

impl<'a> Backend<'a> {
    /// Weights are relative, and this is the largest that the API allows.
    pub const MAX_WEIGHT: i64 = 1_000_000;

    pub fn name(self) -> Option<&'a str> {
        self.0.get("name").text()
    }

    pub fn kind(self) -> Kind<'a> {
        Kind::new(
            self.0.get("group").str().unwrap_or_default(),
            self.0.get("kind").text().unwrap_or("Service"),
        )
    }

    pub fn namespace(self) -> Namespace<'a> {
        self.0.object().namespace().unless_named_by(self.0.get("namespace"))
    }

    /// `weight`, which defaults to 1.
    pub fn weight(self) -> i64 {
        self.0.get("weight").int().unwrap_or(1)
    }
}
