//! The Gateway API, and the Argo Rollouts plugin that drives its routes.

mod plugin;
mod route;

pub use plugin::{NamedRoute, PLUGIN_NAME, Plugin};
pub use route::{Backend, Parent, Route, RouteKind, RouteRule};

use crate::model::Kind;

pub const GROUP: &str = "gateway.networking.k8s.io";
pub const GATEWAY: Kind<'static> = Kind::new(GROUP, "Gateway");

/// The kinds that a rule about routes judges.
pub const ROUTE_KINDS: &[Kind<'static>] =
    &[Kind::HTTP_ROUTE, Kind::GRPC_ROUTE, Kind::TCP_ROUTE, Kind::TLS_ROUTE];
