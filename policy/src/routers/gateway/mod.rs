//! The Gateway API, and the Argo Rollouts plugin that drives its routes.

mod plugin;
mod resources;
mod route;
mod router;

pub use plugin::{PLUGIN_NAME, Plugin};
pub use resources::backend_names;
pub use route::{Backend, Route, RouteKind, RouteRule};

use super::prelude::*;

pub const GATEWAY_API: &Profile = &Profile {
    name: "Gateway API",
    key: Key::Plugin(PLUGIN_NAME),
    kinds: resources::KINDS,
    features: &[],
    read: |settings| Rc::new(Plugin::new(settings)),
};

pub const GROUP: &str = "gateway.networking.k8s.io";
pub const GATEWAY: Kind<'static> = Kind::new(GROUP, "Gateway");

/// The kinds that a rule about routes judges.
pub const ROUTE_KINDS: &[Kind<'static>] =
    &[Kind::HTTP_ROUTE, Kind::GRPC_ROUTE, Kind::TCP_ROUTE, Kind::TLS_ROUTE];
