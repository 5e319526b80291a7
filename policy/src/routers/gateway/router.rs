//! The plugin's answers as a [`Router`]. It has no `routes_in`, because the `gateway/` rules judge its routes.

use super::plugin::NamedRoute;
use super::{Plugin, ROUTE_KINDS, RouteRule};
use crate::routers::gateway;
use crate::routers::prelude::*;

impl<'a> Router<'a> for Plugin<'a> {
    fn settings(&self) -> Node<'a> {
        self.settings
    }

    fn objects(&self) -> Vec<Named<'a>> {
        self.named_routes().into_iter().map(|route| self.locate(route)).collect()
    }

    fn need_neighbours(&self, needs: &mut Needs<'a>) {
        let namespace = self.namespace();
        for (kind, _) in self.selectors() {
            needs.all(kind, namespace);
        }
        let Some((stable, canary)) = self.stable_and_canary() else { return };
        let home = self.settings.object().namespace();
        for kind in ROUTE_KINDS {
            needs.referring_to(*kind, Namespace::ANY, (Kind::SERVICE, home, canary));
        }
        if !namespace.may_be(home) {
            needs.named(Kind::SERVICE, namespace, stable);
            needs.named(Kind::SERVICE, namespace, canary);
        }
    }

    fn needs_services(&self) -> bool {
        false
    }

    fn writes(&self, given: &Given<'a>) -> Vec<Write<'a>> {
        let Some((stable, canary)) = self.stable_and_canary() else { return Vec::new() };
        let (mut writes, holders) = (Vec::new(), self.managed_route_holders());
        for (route, claim) in self.driven_routes(given) {
            let rules = self.weighted_rules(route).into_iter();
            let backends = rules.flat_map(|rule| [rule.backend(stable), rule.backend(canary)]).flatten();
            let fields = backends.map(|backend| backend.0.get("weight")).collect();
            writes.push(Write { claim, what: Written::Weights, fields });
            if holders.iter().any(|holder| holder.field.is(claim)) {
                writes.extend(Write::added_route(claim, route.0.at("spec.rules")));
            }
        }
        writes
    }

    fn managed_route_holders(&self) -> Vec<Named<'a>> {
        let routes = self.named_routes().into_iter().filter(|route| route.takes_header_routes);
        routes.map(|route| self.locate(route)).collect()
    }

    fn selected_kinds(&self) -> Vec<(Kind<'a>, Namespace<'a>)> {
        self.selectors().map(|(kind, _)| (kind, self.namespace())).collect()
    }

    fn selects(&self, object: Object<'a>) -> bool {
        gateway::Route::of(object).is_some_and(|route| self.claim_on(route).is_some())
    }

    fn patch(&self, object: Object<'a>, split: &Split, operations: &mut Operations) -> Result<(), String> {
        let rules = self.weighted_rules(gateway::Route(object)).into_iter().map(|rule| self.as_route(rule));
        // A rule with one side alone sends it everything on purpose, and a weight of 0 would break it.
        let routes = Vec::from_iter(rules.filter(Route::has_both_sides));
        let format = WeightFormat { most: gateway::Backend::MAX_WEIGHT as u32, ..WeightFormat::RELATIVE };
        patch_routes(self.canary, &routes, format, split, operations)
    }

    fn canary_shares(&self, object: Object<'a>) -> Vec<CanaryShare> {
        let rules = self.weighted_rules(gateway::Route(object)).into_iter().map(|rule| self.as_route(rule));
        rules.filter(Route::has_both_sides).filter_map(|route| route.canary_share(1)).collect()
    }
}

impl<'a> Plugin<'a> {
    fn locate(self, route: NamedRoute<'a>) -> Named<'a> {
        Named { kind: route.kind, namespace: self.namespace(), name: route.name, field: route.field }
    }

    /// Only a Service in the Rollout's namespace can be one of its sides.
    fn as_route(self, rule: RouteRule<'a>) -> Route<'a> {
        let mut route = Route::new(rule.0, rule.0.get("backendRefs"), self.services(), "name", "port");
        let home = self.settings.object().namespace();
        for backend in &mut route.backends {
            let reference = gateway::Backend(backend.node);
            if reference.kind() != Kind::SERVICE || !reference.namespace().may_be(home) {
                backend.role = Role::Other;
            }
        }
        route
    }
}
