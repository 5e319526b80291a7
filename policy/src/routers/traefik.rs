//! Traefik: weights in a TraefikService.

use super::{Named, Route, Router};
use crate::model::rollout::Canary;
use crate::model::{Kind, Node, Object};

pub const SERVICE: Kind = Kind::new("traefik.io", "TraefikService");
/// The same kind in the group that Traefik 3 dropped.
pub const LEGACY_SERVICE: Kind = Kind::new("traefik.containo.us", "TraefikService");

/// The one TraefikService, in each group that it may be in.
pub(super) fn services(settings: Node<'_>) -> Vec<Named<'_>> {
    let name = settings.get("weightedTraefikServiceName");
    [SERVICE, LEGACY_SERVICE].into_iter().filter_map(|kind| Named::by(kind, name)).collect()
}

pub(super) fn route<'a>(canary: Canary<'a>, service: Object<'a>) -> Option<Route<'a>> {
    let listed = services(Router::Traefik.settings(canary)?).iter().any(|named| named.is(service));
    let (weighted, sides) = (service.at("spec.weighted"), Router::Traefik.services(canary));
    Some(Route::new(weighted, weighted.get("services"), sides, "name", "port").listed(listed))
}
