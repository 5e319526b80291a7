//! Traefik: weights in a TraefikService.

use super::prelude::*;

pub const SERVICE: Kind = Kind::new("traefik.io", "TraefikService");
/// The same kind in the group that Traefik 3 dropped.
pub const LEGACY_SERVICE: Kind = Kind::new("traefik.containo.us", "TraefikService");

pub const TRAEFIK: &Profile = &Profile {
    name: "Traefik",
    key: Key::BuiltIn(field("traefik", Struct(&[required("weightedTraefikServiceName", Text)])).since(1, 3)),
    kinds: &[
        RoutingKind::new(SERVICE, "traefikservices").with_weights(weights),
        RoutingKind::new(LEGACY_SERVICE, "traefikservices").with_weights(weights),
    ],
    features: &[],
    read: |settings| Rc::new(Traefik(settings)),
};

const DEFAULT_WEIGHT: i64 = 1;

/// A Rollout's `trafficRouting.traefik`.
struct Traefik<'a>(Node<'a>);

impl<'a> Router<'a> for Traefik<'a> {
    fn settings(&self) -> Node<'a> {
        self.0
    }

    /// The one TraefikService, in each group that it may be in.
    fn objects(&self) -> Vec<Named<'a>> {
        let name = self.0.get("weightedTraefikServiceName");
        [SERVICE, LEGACY_SERVICE].into_iter().filter_map(|kind| Named::by(kind, name)).collect()
    }

    fn routes_in(&self, service: Object<'a>) -> Option<Vec<Route<'a>>> {
        let listed = self.objects().iter().any(|named| named.is(service));
        let weighted = service.at("spec.weighted");
        Some(vec![
            Route::new(weighted, weighted.get("services"), self.services(), "name", "port").listed(listed),
        ])
    }

    fn side_terms(&self) -> SideTerms<'a> {
        let advice_without_list = Some("list both Services under `spec.weighted.services`");
        SideTerms { advice_without_list, ..SideTerms::services(self.services()) }
    }

    fn extra_backend_weight(&self) -> Option<i64> {
        Some(DEFAULT_WEIGHT)
    }

    /// Two Rollouts that share a TraefikService are not judged.
    fn exclusive_parts(&self, _: Named<'a>, _: &Given<'a>) -> Vec<(String, Node<'a>)> {
        Vec::new()
    }
}

fn weights(service: Object<'_>) -> Vec<WeightList<'_>> {
    vec![WeightList::relative(
        service.at("spec.weighted.services"),
        DEFAULT_WEIGHT,
        "Traefik cannot apply it",
    )]
}
