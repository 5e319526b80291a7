//! Which routes of a shared object concern a Rollout.

use crate::model::rollout::Canary;
use crate::model::{Kind, Node, Object};
use crate::routers::ingress::{Ingress, IngressBackend};
use crate::routers::istio::{Istio, VirtualServiceName, takes_everything};
use crate::routers::{Host, managed_routes};

/// The names of a Rollout's routes and Services. `None` if it may act on routes that have none of them.
pub fn names_of(canary: Canary<'_>) -> Option<Vec<&str>> {
    if managed_routes(canary).next().is_some() {
        return None;
    }
    let paths = [
        "stableService",
        "canaryService",
        "pingPong.pingService",
        "pingPong.pongService",
        "trafficRouting.alb.rootService",
    ];
    let mut names = Vec::from(paths.map(|path| canary.0.at(path)));
    for service in Istio::of(canary).iter().flat_map(|istio| VirtualServiceName::all(istio.settings)) {
        let routes = service.as_written().field.parent().get("routes");
        routes.items().next()?.text()?;
        names.extend(routes.items());
    }
    Some(names.into_iter().filter_map(Node::text).collect())
}

/// The list that grows with the number of Rollouts.
pub fn list_of(object: Object<'_>) -> Option<Node<'_>> {
    match object.kind() {
        Kind::VIRTUAL_SERVICE => object.at("spec.http").present(),
        Kind::INGRESS => {
            let lists = Ingress(object).rules().map(|rule| rule.at("http.paths"));
            lists.chain([object.at("spec.rules")]).max_by_key(|list| list.items().count())
        }
        _ => None,
    }
}

/// The names by which an item of that list is found.
pub fn names_in(item: Node<'_>) -> Vec<&str> {
    if item.object().is(Kind::INGRESS) {
        return paths(item).into_iter().filter_map(service).collect();
    }
    let destinations = item.get("route").items().map(|it| it.get("destination")).chain([item.get("mirror")]);
    let hosts = destinations.filter_map(|destination| Host::first_label(destination.get("host")));
    hosts.chain(item.get("name").text()).collect()
}

/// Whether an item can do harm to every Rollout of the object.
pub fn concerns_all(item: Node) -> bool {
    if item.object().is(Kind::INGRESS) {
        return paths(item).into_iter().any(|path| service(path).is_none());
    }
    takes_everything(item) || item.get("match").items().any(|condition| condition.get("gateways").exists())
}

/// Those of a rule, or else the item itself.
fn paths(item: Node<'_>) -> Vec<Node<'_>> {
    item.at("http.paths").present().map_or(vec![item], |paths| paths.items().collect())
}

fn service(path: Node<'_>) -> Option<&str> {
    IngressBackend(path.get("backend")).service().text()
}
