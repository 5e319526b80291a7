//! VirtualServices and DestinationRules on their own.

use std::collections::BTreeSet;

use super::Protocol;
use crate::routers::prelude::*;

pub(super) const KINDS: &[RoutingKind] = &[
    RoutingKind::new(Kind::VIRTUAL_SERVICE, "virtualservices")
        .with_needs(needs_of_virtual_service)
        .with_weights(weights),
    RoutingKind::new(Kind::DESTINATION_RULE, "destinationrules").with_needs(needs_of_destination_rule),
];

/// The `host` of every destination of a VirtualService.
pub fn destination_hosts(virtual_service: Object<'_>) -> Vec<Node<'_>> {
    destination_lists(virtual_service).flat_map(Node::items).map(|item| item.at("destination.host")).collect()
}

fn destination_lists(virtual_service: Object<'_>) -> impl Iterator<Item = Node<'_>> {
    let routes = Protocol::ALL
        .into_iter()
        .flat_map(move |protocol| virtual_service.spec().get(protocol.key()).items());
    routes.map(|route| route.get("route"))
}

fn needs_of_virtual_service<'a>(virtual_service: Object<'a>, needs: &mut Needs<'a>) {
    let mut seen = BTreeSet::new();
    for host in destination_hosts(virtual_service) {
        if let Some((name, namespace)) = Host::of(host).service()
            && host.text().is_some_and(|text| seen.insert(text))
        {
            needs.named(Kind::SERVICE, namespace, name);
        }
    }
}

fn needs_of_destination_rule<'a>(rule: Object<'a>, needs: &mut Needs<'a>) {
    let Some((name, namespace)) = Host::of(rule.at("spec.host")).service() else { return };
    needs.named(Kind::SERVICE, namespace, name);
    needs.referring_to(Kind::VIRTUAL_SERVICE, Namespace::ANY, (Kind::SERVICE, namespace, name));
}

fn weights(virtual_service: Object<'_>) -> Vec<WeightList<'_>> {
    let weights = |destinations| {
        let list = WeightList::relative(destinations, 0, "Istio will reject the VirtualService");
        // A lone destination gets everything, whatever its weight.
        let if_all_zero = if list.weights.len() > 1 { AllZero::IsRejected } else { AllZero::Works };
        WeightList { if_all_zero, ..list }
    };
    destination_lists(virtual_service).map(weights).collect()
}

/// Whether no request gets past this http route.
pub fn takes_everything(route: Node) -> bool {
    let is_always_true = |(key, value): (&str, Node)| match key {
        "name" | "ignoreUriCase" | "statPrefix" => true,
        "uri" => value.get("prefix").str() == Some("/") || value.get("regex").str() == Some(".*"),
        _ => false,
    };
    let matches = route.get("match");
    // A delegate may have no route for a request, which then goes on down this list.
    !route.get("delegate").exists()
        && (matches.is_empty() || matches.items().any(|condition| condition.fields().all(is_always_true)))
}
