//! Which routes, rules and backends a Rollout owns through the Gateway API plugin.
//!
//! No manifest says which release of the plugin runs. This takes the widest view, that of 0.15: later
//! ones leave a rule alone unless it has both Services or the name of a managed route.

use super::{GATEWAY_API, Route, RouteKind, RouteRule};
use crate::model::rollout::Canary;
use crate::model::{Given, Kind, Namespace, Node, selector};

/// The key under `trafficRouting.plugins` from which the plugin reads its settings.
pub const PLUGIN_NAME: &str = "argoproj-labs/gatewayAPI";

/// A Rollout's settings for the plugin.
#[derive(Clone, Copy, Debug)]
pub struct Plugin<'a> {
    pub canary: Canary<'a>,
    pub settings: Node<'a>,
}

/// A route that the settings name.
#[derive(Clone, Copy, Debug)]
pub struct NamedRoute<'a> {
    pub kind: Kind<'static>,
    pub name: &'a str,
    /// The field that holds the name.
    pub field: Node<'a>,
    /// Whether `setHeaderRoute` steps add rules to it.
    pub takes_header_routes: bool,
}

impl<'a> Plugin<'a> {
    pub fn of(canary: Canary<'a>) -> Option<Self> {
        GATEWAY_API.settings(canary).map(Self::new)
    }

    pub(super) fn new(settings: Node<'a>) -> Self {
        Self { canary: Canary::around(settings), settings }
    }

    /// Where the routes are.
    pub fn namespace(self) -> Namespace<'a> {
        self.settings.object().namespace().unless_named_by(self.settings.get_ignoring_case("namespace"))
    }

    pub fn named_routes(self) -> Vec<NamedRoute<'a>> {
        let mut routes = Vec::new();
        for RouteKind { kind, one, several, .. } in RouteKind::ALL {
            let has_headers = kind == Kind::HTTP_ROUTE || kind == Kind::GRPC_ROUTE;
            let listed = self.settings.get_ignoring_case(several).items();
            let listed = listed.map(|item| {
                (item.get_ignoring_case("name"), item.get_ignoring_case("useHeaderRoutes").is_true())
            });
            for (field, wants_headers) in listed.chain([(self.settings.get_ignoring_case(one), true)]) {
                let Some(name) = field.text() else { continue };
                routes.push(NamedRoute {
                    kind,
                    name,
                    field,
                    takes_header_routes: has_headers && wants_headers,
                });
            }
        }
        routes
    }

    /// The label selectors that choose more routes, each with the kind that it chooses from.
    pub fn selectors(self) -> impl Iterator<Item = (Kind<'static>, Node<'a>)> {
        let selectors =
            RouteKind::ALL.into_iter().map(move |of| (of.kind, self.settings.get_ignoring_case(of.selector)));
        selectors.filter(|(_, selector)| selector.is_map())
    }

    /// The name or selector by which the plugin sets weights on this route, if it does.
    pub fn claim_on(self, route: Route) -> Option<Node<'a>> {
        let Route(route) = route;
        if !route.namespace().may_be(self.namespace()) {
            return None;
        }
        let named =
            self.named_routes().into_iter().find(|named| route.is(named.kind) && route.name() == named.name);
        named.map(|named| named.field).or_else(|| {
            let labels = route.at("metadata.labels");
            let mut selectors = self.selectors();
            Some(selectors.find(|(kind, wanted)| route.is(*kind) && selector::selects(*wanted, labels))?.1)
        })
    }

    /// The given routes that it drives, each with the name or selector that chooses it.
    pub fn driven_routes(self, given: &Given<'a>) -> Vec<(Route<'a>, Node<'a>)> {
        let routes = RouteKind::ALL.into_iter().flat_map(|of| given.related(of.kind)).map(Route);
        routes.filter_map(|route| Some((route, self.claim_on(route)?))).collect()
    }

    /// The names of the stable and the canary backend.
    pub fn stable_and_canary(self) -> Option<(&'a str, &'a str)> {
        let (stable, canary) = self.canary.stable_and_canary_services();
        stable.text().zip(canary.text())
    }

    /// Whether it may be 0.15 or older, which cannot carry out a Rollout with `pingPong`.
    pub fn may_be_old(self) -> bool {
        !self.canary.0.get("pingPong").exists()
    }

    /// The rules in which the plugin sets the weight of every backend that has the name of the
    /// stable or the canary Service. It leaves other backends alone.
    pub fn weighted_rules<'r>(self, route: Route<'r>) -> Vec<RouteRule<'r>> {
        let Some((stable, canary)) = self.stable_and_canary() else { return Vec::new() };
        let has_either = |rule: &RouteRule| rule.backend(stable).or(rule.backend(canary)).is_some();
        let has_both = |rule: &RouteRule| rule.backend(stable).and(rule.backend(canary)).is_some();
        let rules =
            route.rules().filter(|rule| if self.may_be_old() { has_either(rule) } else { has_both(rule) });
        rules.filter(|rule| !self.takes_for_header_route(*rule)).collect()
    }

    /// Whether the plugin takes this rule for one that a `setHeaderRoute` step added: it has the
    /// name of a managed route, or the canary is its only backend.
    pub fn takes_for_header_route(self, rule: RouteRule) -> bool {
        Route(rule.0.object()).routes_requests()
            && (self.is_canary_only(rule) || self.managed_route_of(rule).is_some())
    }

    pub fn is_canary_only(self, rule: RouteRule) -> bool {
        let mut names = rule.backends().map(|backend| backend.name());
        let canary = self.canary.0.get("canaryService").text();
        self.may_be_old() && canary.is_some() && names.next() == Some(canary) && names.next().is_none()
    }

    /// The name in `managedRoutes` that this rule has, alone or with a number after a hyphen.
    pub fn managed_route_of(self, rule: RouteRule) -> Option<Node<'a>> {
        let name = rule.0.get("name").text()?;
        let unnumbered = name.rsplit_once('-').filter(|(_, number)| number.parse::<u64>().is_ok());
        let mut managed =
            self.canary.0.at("trafficRouting.managedRoutes").items().map(|route| route.get("name"));
        managed.find(|managed| {
            managed
                .text()
                .is_some_and(|managed| managed == name || unnumbered.is_some_and(|(base, _)| base == managed))
        })
    }
}
