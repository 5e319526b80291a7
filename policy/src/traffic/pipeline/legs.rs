//! The weighted lists of Gateway API routes and VirtualServices, in one form.

use serde_json::Value;

use super::inventory::set;
use crate::model::{Kind, Node, Object};
use crate::routers::gateway::{Backend, RouteRule};
use crate::routers::istio::Protocol;

/// One backend or destination.
#[derive(Clone, Copy)]
pub(super) struct Leg<'a> {
    pub node: Node<'a>,
    /// The Service of the route's own namespace that it leads to.
    pub service: Option<&'a str>,
    pub port: Option<i64>,
    pub weight: i64,
}

/// Each list of a route, with its JSON Pointer.
pub(super) fn lists(route: Object<'_>) -> Vec<(String, Vec<Leg<'_>>)> {
    let mut lists = Vec::new();
    if route.is(Kind::VIRTUAL_SERVICE) {
        for key in Protocol::ALL.map(Protocol::key) {
            for (index, rule) in route.spec().get(key).items().enumerate() {
                let legs = rule.get("route").items();
                let is_alone = legs.clone().count() == 1;
                let legs = legs.map(|node| destination(node, is_alone)).collect();
                lists.push((format!("/spec/{key}/{index}/route"), legs));
            }
        }
    } else {
        for (index, rule) in route.at("spec.rules").items().map(RouteRule).enumerate() {
            lists.push((format!("/spec/rules/{index}/backendRefs"), rule.backends().map(backend).collect()));
        }
    }
    lists
}

/// A backend in another namespace would need a ReferenceGrant for each variant, so it is left alone.
fn backend(backend: Backend<'_>) -> Leg<'_> {
    let is_near =
        backend.kind() == Kind::SERVICE && backend.namespace().may_be(backend.0.object().namespace());
    Leg {
        node: backend.0,
        service: backend.name().filter(|_| is_near),
        port: backend.0.get("port").int(),
        weight: backend.weight().clamp(0, Backend::MAX_WEIGHT),
    }
}

fn destination(node: Node<'_>, is_alone: bool) -> Leg<'_> {
    let mut labels = node.at("destination.host").str().unwrap_or_default().split('.');
    let service = labels.next().filter(|_| match (labels.next(), labels.next()) {
        (Some(namespace), Some("svc")) => node.object().namespace().0.is_none_or(|own| own == namespace),
        (namespace, _) => namespace.is_none(),
    });
    let weight = if is_alone { 100 } else { node.get("weight").int().unwrap_or(0).clamp(0, i32::MAX.into()) };
    Leg { node, service, port: node.at("destination.port.number").int(), weight }
}

/// A copy of a backend or destination with this weight, and led to `service` if that is given.
pub(super) fn weighted(leg: &Value, service: Option<&str>, weight: i64) -> Value {
    let mut copy = leg.clone();
    set(&mut copy, &["weight"], weight);
    let Some(service) = service else { return copy };
    match copy.get_mut("destination") {
        Some(Value::Object(destination)) => {
            let host = destination.get("host").and_then(Value::as_str).unwrap_or_default();
            let host = format!("{service}{}", host.find('.').map_or("", |dot| &host[dot..]));
            destination.insert("host".to_owned(), host.into());
            // A subset belongs to the old host.
            destination.remove("subset");
        }
        _ => set(&mut copy, &["name"], service),
    }
    copy
}
