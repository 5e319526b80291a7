//! Argo Rollouts' built-in traffic routers.
//!
//! [`routing_objects`] says which objects a Rollout names, and [`routes`] which weighted routes of
//! such an object are the Rollout's and which backend of each is stable or canary.

pub mod alb;
pub mod ambassador;
pub mod apisix;
pub mod appmesh;
pub mod gateway;
pub mod ingress;
pub mod istio;
pub mod nginx;
pub mod smi;
pub mod traefik;

mod host;
mod route;

use std::fmt;

pub use host::Host;
pub use route::{Backend, Claim, Role, Route, Sides};

use crate::model::rollout::Canary;
use crate::model::{Kind, Namespace, Node, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Router {
    Istio,
    Nginx,
    Alb,
    Smi,
    Traefik,
    Ambassador,
    Apisix,
    AppMesh,
}

impl Router {
    const ALL: [Self; 8] = [
        Self::Istio,
        Self::Nginx,
        Self::Alb,
        Self::Smi,
        Self::Traefik,
        Self::Ambassador,
        Self::Apisix,
        Self::AppMesh,
    ];

    /// The routers that a Rollout uses, which may be several.
    pub fn used_by(canary: Canary) -> impl Iterator<Item = Self> + Clone {
        let routing = canary.0.get("trafficRouting");
        Self::ALL.into_iter().filter(move |router| routing.get(router.key()).is_map())
    }

    pub fn is_used_by(self, object: Object) -> bool {
        Canary::of(object).is_some_and(|canary| self.settings(canary).is_some())
    }

    /// Its key in `trafficRouting`.
    pub fn key(self) -> &'static str {
        self.names().0
    }

    /// Its part of `trafficRouting`, if the Rollout uses it.
    pub fn settings(self, canary: Canary<'_>) -> Option<Node<'_>> {
        canary.router(self.key()).filter(|settings| settings.is_map())
    }

    /// The Services between which it splits. When a Rollout has both a ping-pong pair and
    /// `stableService`, only ALB prefers the pair.
    pub fn services(self, canary: Canary<'_>) -> Sides<'_> {
        let plain = (canary.0.get("stableService"), canary.0.get("canaryService"));
        let has_plain = plain.0.text().or(plain.1.text()).is_some();
        let (stable, canary) =
            if has_plain && self != Self::Alb { plain } else { canary.stable_and_canary_services() };
        Sides { stable, canary }
    }

    /// The objects whose routing it changes or copies. An App Mesh VirtualService only leads to the
    /// object with the weights: see [`appmesh::virtual_router`].
    pub fn objects(self, canary: Canary<'_>) -> Vec<Named<'_>> {
        let Some(settings) = self.settings(canary) else { return Vec::new() };
        let named =
            |kind, fields: Vec<_>| fields.into_iter().filter_map(|field| Named::by(kind, field)).collect();
        match self {
            Self::Istio => istio::objects(settings),
            Self::Nginx => named(Kind::INGRESS, one_or_many(settings, "stableIngress", "stableIngresses")),
            Self::Alb => named(Kind::INGRESS, one_or_many(settings, "ingress", "ingresses")),
            Self::Smi => smi::traffic_split(settings).into_iter().collect(),
            Self::Traefik => traefik::services(settings),
            Self::Ambassador => named(ambassador::MAPPING, settings.get("mappings").items().collect()),
            Self::Apisix => named(apisix::ROUTE, vec![settings.at("route.name")]),
            Self::AppMesh => named(appmesh::VIRTUAL_SERVICE, vec![settings.at("virtualService.name")]),
        }
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Istio => ("istio", "Istio"),
            Self::Nginx => ("nginx", "NGINX"),
            Self::Alb => ("alb", "ALB"),
            Self::Smi => ("smi", "SMI"),
            Self::Traefik => ("traefik", "Traefik"),
            Self::Ambassador => ("ambassador", "Ambassador"),
            Self::Apisix => ("apisix", "APISIX"),
            Self::AppMesh => ("appMesh", "App Mesh"),
        }
    }
}

impl fmt::Display for Router {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.names().1)
    }
}

/// An object that a field names.
#[derive(Clone, Copy, Debug)]
pub struct Named<'a> {
    pub kind: Kind<'a>,
    pub namespace: Namespace<'a>,
    pub name: &'a str,
    pub field: Node<'a>,
}

impl<'a> Named<'a> {
    /// In the namespace of the object that holds the field.
    pub fn by(kind: Kind<'a>, field: Node<'a>) -> Option<Self> {
        Some(Self { kind, namespace: field.object().namespace(), name: field.text()?, field })
    }

    /// Whether this could be `object`.
    pub fn is(self, object: Object) -> bool {
        object.is_named(self.kind, self.namespace, self.name)
    }
}

/// The objects that a Rollout names for all of its built-in routers.
pub fn routing_objects(canary: Canary<'_>) -> Vec<(Router, Named<'_>)> {
    let objects_of = |router: Router| router.objects(canary).into_iter().map(move |named| (router, named));
    Router::used_by(canary).flat_map(objects_of).collect()
}

/// Every weighted route of an Istio VirtualService, TrafficSplit, TraefikService, ApisixRoute or
/// VirtualRouter, as a Rollout sees it. NGINX, ALB and Ambassador keep no list of backends.
pub fn routes<'a>(canary: Canary<'a>, object: Object<'a>) -> Vec<Route<'a>> {
    let found = match object.kind() {
        Kind::VIRTUAL_SERVICE => istio::Istio::of(canary).map(|istio| istio.routes(object)),
        Kind::TRAFFIC_SPLIT => smi::route(canary, object).map(|route| vec![route]),
        traefik::SERVICE | traefik::LEGACY_SERVICE => traefik::route(canary, object).map(|route| vec![route]),
        apisix::ROUTE => apisix::routes(canary, object),
        appmesh::VIRTUAL_ROUTER => appmesh::routes(canary, object),
        _ => None,
    };
    found.unwrap_or_default()
}

/// The routes of `object` whose weights follow the Rollout's steps.
pub fn owned_routes<'a>(canary: Canary<'a>, object: Object<'a>) -> Vec<Route<'a>> {
    routes(canary, object).into_iter().filter(Route::is_owned).collect()
}

/// The `name` field of each entry of `managedRoutes`.
pub fn managed_routes(canary: Canary<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    canary.0.at("trafficRouting.managedRoutes").items().map(|route| route.get("name"))
}

/// The body of each `setHeaderRoute` and `setMirrorRoute` step.
pub fn route_steps(canary: Canary<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    canary.steps_of("setHeaderRoute").chain(canary.steps_of("setMirrorRoute"))
}

/// Whether a route step adds its route. One without `match` removes it.
pub fn adds_route(step: Node) -> bool {
    !step.get("match").is_empty()
}

/// Whether the Rollout's controller made `object`.
pub fn is_controlled_by(object: Object, rollout: Object) -> bool {
    let uid = rollout.at("metadata.uid").text();
    object.at("metadata.ownerReferences").items().any(|owner| {
        owner.get("controller").is_true()
            && Kind::of(owner) == Kind::ROLLOUT
            && owner.get("name").text() == Some(rollout.name())
            && uid.zip(owner.get("uid").text()).is_none_or(|(ours, theirs)| ours == theirs)
    })
}

/// The values of a setting that has a singular and a plural form.
fn one_or_many<'a>(settings: Node<'a>, one: &'a str, many: &'a str) -> Vec<Node<'a>> {
    settings.get(one).present().into_iter().chain(settings.get(many).items()).collect()
}
