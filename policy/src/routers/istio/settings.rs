//! Which routes and destinations a Rollout's settings make its own.

use std::collections::BTreeSet;

use super::name::virtual_services;
use super::{ISTIO, PLUGIN, PLUGIN_NAME, Protocol};
use crate::routers::prelude::*;

/// A Rollout's settings for Istio.
pub struct Istio<'a> {
    pub canary: Canary<'a>,
    pub settings: Node<'a>,
    pub services: Sides<'a>,
    /// Present when the split is between subsets.
    pub subsets: Option<Sides<'a>>,
    /// In order of name.
    virtual_services: Vec<Named<'a>>,
    additional_subsets: BTreeSet<&'a str>,
    experiment_services: BTreeSet<&'a str>,
    managed_routes: BTreeSet<&'a str>,
}

impl<'a> Istio<'a> {
    pub fn of(canary: Canary<'a>) -> Option<Self> {
        ISTIO.settings(canary).or_else(|| PLUGIN.settings(canary)).map(Self::new)
    }

    pub fn is_plugin(&self) -> bool {
        self.settings.key() == Some(PLUGIN_NAME)
    }

    /// What comes of settings that do not fit the objects, to end a message.
    pub fn if_broken(&self) -> &'static str {
        if self.is_plugin() { "no weight can be set" } else { "the Rollout will be rejected" }
    }

    pub(super) fn new(settings: Node<'a>) -> Self {
        let canary = Canary::around(settings);
        let rule = settings.get("destinationRule");
        let subsets = Sides { stable: rule.get("stableSubsetName"), canary: rule.get("canarySubsetName") };
        let running = canary.0.object().at("status.canary.weights.additional").items();
        let templates = canary.experiment_templates();
        let experiment_services = running
            .map(|destination| destination.get("serviceName"))
            .chain(templates.map(|template| template.at("service.name")));
        let mut virtual_services = Vec::from_iter(virtual_services(settings));
        virtual_services.sort_unstable_by_key(|named| (named.name, named.field.parent().index()));
        Self {
            canary,
            settings,
            services: Sides::services(canary),
            subsets: rule.exists().then_some(subsets),
            virtual_services,
            additional_subsets: rule.get("additionalSubsetNames").items().filter_map(Node::text).into_set(),
            experiment_services: experiment_services.filter_map(Node::text).into_set(),
            managed_routes: managed_routes(canary).filter_map(Node::text).into_set(),
        }
    }

    /// The fields that tell the two sides apart: subsets if there are any, else Services.
    pub fn sides(&self) -> Sides<'a> {
        self.subsets.unwrap_or(self.services)
    }

    pub fn destination_rule(&self) -> Option<Named<'a>> {
        Named::by(Kind::DESTINATION_RULE, self.settings.at("destinationRule.name"))
    }

    /// The Rollout's entries for this VirtualService, which hold `name`, `routes` and so on.
    pub fn entries_for(&self, virtual_service: Object<'a>) -> impl Iterator<Item = Node<'a>> {
        let name = virtual_service.name();
        let first = self.virtual_services.partition_point(|named| named.name < name);
        let namesakes = self.virtual_services[first..].iter().take_while(move |named| named.name == name);
        namesakes.filter(move |named| named.is(virtual_service)).map(|named| named.field.parent())
    }

    /// The items of `routes`, `tlsRoutes` or `tcpRoutes` for this VirtualService.
    pub fn selectors(&self, virtual_service: Object<'a>, protocol: Protocol) -> Vec<Node<'a>> {
        self.entries_for(virtual_service).flat_map(|entry| entry.get(protocol.list_key()).items()).collect()
    }

    /// Whether `managedRoutes` lists this route.
    pub fn is_managed(&self, route: &Route) -> bool {
        route.name().is_some_and(|name| self.managed_routes.contains(name))
    }

    /// Every route of a VirtualService: http, then tls, then tcp.
    ///
    /// When the Rollout lists no route of a protocol, it owns those that split between its own two
    /// sides. Argo Rollouts itself takes the first, whatever that serves.
    pub fn routes(&self, virtual_service: Object<'a>) -> Vec<Route<'a>> {
        let is_named = self.entries_for(virtual_service).next().is_some();
        let mut routes = Vec::new();
        for protocol in Protocol::ALL {
            let selectors = self.selectors(virtual_service, protocol);
            let mut wanted = selectors.iter().map(|selector| protocol.wanted_by(*selector)).into_set();
            for node in virtual_service.spec().get(protocol.key()).items() {
                let listed = protocol.identity(node).is_some_and(|identity| match protocol {
                    // A name selects only the first route that has it.
                    Protocol::Http => wanted.remove(&identity),
                    _ => wanted.contains(&identity),
                });
                let list = node.get("route");
                let backends = list.items().map(|item| self.backend(item)).collect();
                let mut route = Route { node, list, backends, claim: Claim::Unrelated }.listed(listed);
                if route.claim == Claim::Forgotten && is_named {
                    if self.is_managed(&route) {
                        route.claim =
                            if node.get("mirror").exists() { Claim::Mirror } else { Claim::Unrelated };
                    } else if selectors.is_empty() {
                        route.claim = Claim::Implied;
                    }
                }
                routes.push(route);
            }
        }
        if self.subsets.is_some() {
            disown_other_hosts(&mut routes);
        }
        routes
    }

    fn backend(&self, node: Node<'a>) -> Backend<'a> {
        let destination = node.get("destination");
        let (name, subset) = (destination.get("host"), destination.get("subset").text());
        let host = Host::first_label(name);
        let role = match self.sides().role_of(if self.subsets.is_some() { subset } else { host }) {
            Some(side) => side,
            None if host.is_some_and(|host| self.experiment_services.contains(host)) => Role::Experiment,
            None if subset.is_some_and(|subset| self.additional_subsets.contains(subset)) => Role::Additional,
            None => Role::Other,
        };
        Backend { node, name, port: destination.at("port.number"), role }
    }
}

/// Other services call their subsets `stable` and `canary` too. The Rollout's host is that of the
/// routes it lists, or else of the first that it could own.
fn disown_other_hosts(routes: &mut [Route]) {
    fn host<'a>(route: &Route<'a>) -> Option<&'a str> {
        Host::first_label(route.backend(Role::Stable)?.name)
    }
    let first_host = |claim| routes.iter().filter(|route| route.claim == claim).find_map(host);
    let Some(own) = first_host(Claim::Listed).or_else(|| first_host(Claim::Implied)) else { return };
    for route in routes.iter_mut().filter(|route| route.claim != Claim::Listed && host(route) != Some(own)) {
        route.claim = Claim::Unrelated;
    }
}
