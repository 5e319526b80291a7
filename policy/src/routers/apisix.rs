//! Apache APISIX: weights in the http rules of an ApisixRoute.

use super::prelude::*;

pub const ROUTE: Kind = Kind::new("apisix.apache.org", "ApisixRoute");

pub const APISIX: &Profile = &Profile {
    name: "APISIX",
    key: Key::BuiltIn(field("apisix", SETTINGS).since(1, 4)),
    kinds: &[RoutingKind::new(ROUTE, "apisixroutes")],
    features: &[(Feature::HeaderRoutes, Behaviour::ApisixHeaderRoutes)],
    read: |settings| Rc::new(Apisix(settings)),
};

const SETTINGS: Shape = Struct(&[field("route", Struct(&[required("name", Text), field("rules", TEXTS)]))]);

/// A Rollout's `trafficRouting.apisix`.
struct Apisix<'a>(Node<'a>);

impl<'a> Router<'a> for Apisix<'a> {
    fn settings(&self) -> Node<'a> {
        self.0
    }

    fn objects(&self) -> Vec<Named<'a>> {
        named_by_each(ROUTE, [self.0.at("route.name")])
    }

    fn routes_in(&self, object: Object<'a>) -> Option<Vec<Route<'a>>> {
        Named::by(ROUTE, self.0.at("route.name")).filter(|named| named.is(object))?;
        let mut wanted = self.rule_names().into_iter().filter_map(Node::text).into_set();
        let sides = self.services();
        let route = |rule: Node<'a>| {
            // A name selects only the first rule that has it.
            let listed = rule.get("name").text().is_some_and(|name| wanted.remove(name));
            Route::new(rule, rule.get("backends"), sides, "serviceName", "servicePort").listed(listed)
        };
        Some(object.at("spec.http").items().map(route).collect())
    }

    /// A header route is an ApisixRoute of its own, which may already exist.
    fn need_neighbours(&self, needs: &mut Needs<'a>) {
        for route in named_by_each(ROUTE, managed_routes(self.canary())) {
            needs.want(route);
        }
    }

    fn route_list(&self) -> Option<RouteList<'a>> {
        Some(RouteList {
            key: "rules",
            names: self.rule_names(),
            routes_at: "spec.http",
            if_missing: "no weight can be set",
        })
    }

    fn extra_backend_weight(&self) -> Option<i64> {
        Some(100)
    }

    fn managed_route_holders(&self) -> Vec<Named<'a>> {
        self.objects()
    }
}

impl<'a> Apisix<'a> {
    /// The fields that name the Rollout's rules. Without `rules` it is the one called as the ApisixRoute is.
    fn rule_names(&self) -> Vec<Node<'a>> {
        let rules = self.0.at("route.rules");
        if rules.is_empty() { vec![self.0.at("route.name")] } else { rules.items().collect() }
    }
}
