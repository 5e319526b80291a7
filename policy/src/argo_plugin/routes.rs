//! The http routes that header and mirror steps add.

use serde_json::{Value, json};

use super::Verb;
use crate::collect::Collect;
use crate::model::{Node, Object};
use crate::routers::istio::{Istio, Protocol};
use crate::routers::{Claim, Operations, Role, Route, adds_route, managed_routes};

pub(super) fn remove_all<'a>(istio: &Istio<'a>, service: Object<'a>, operations: &mut Operations) {
    let routes = istio.routes(service);
    routes
        .iter()
        .rev()
        .filter(|route| is_added(istio, route))
        .for_each(|route| operations.remove(route.node));
}

/// A route that the Rollout lists for its weights is hand-written, whatever `managedRoutes` says.
fn is_added(istio: &Istio, route: &Route) -> bool {
    Protocol::Http.holds(route) && istio.is_managed(route) && route.claim != Claim::Listed
}

/// Adds, replaces or removes the route of `step`. Added routes lead, in the order of `managedRoutes`.
pub(super) fn set<'a>(
    istio: &Istio<'a>,
    service: Object<'a>,
    verb: Verb,
    step: Node,
    operations: &mut Operations,
) -> Result<(), String> {
    let (name, routes) = (step.get("name").str().unwrap_or_default(), istio.routes(service));
    let rank = |name: Option<&str>| managed_routes(istio.canary).position(|managed| managed.text() == name);
    let own_rank = rank(Some(name)).ok_or_else(|| format!("route `{name}` is not in `managedRoutes`"))?;
    let is_main = |route: &&Route| Protocol::Http.holds(route) && route.is_owned() && !is_added(istio, route);
    // One with only tls or tcp routes has no place for it.
    let Some(main) = routes.iter().find(is_main) else { return Ok(()) };
    let canary = main.backend(Role::Canary).ok_or_else(|| format!("{main} has no canary destination"))?;
    let destination = canary.node.get("destination").to_value();
    let wanted = adds_route(step).then(|| match verb {
        Verb::SetMirrorRoute => mirror_route(step, main, destination),
        _ => header_route(step, destination),
    });

    let added = Vec::from_iter(routes.iter().filter(|route| is_added(istio, route)));
    let old = added.iter().find(|route| route.name() == Some(name));
    if old.map(|route| route.node.to_value()) == wanted {
        return Ok(());
    }
    old.inspect(|route| operations.remove(route.node));
    if let Some(wanted) = wanted {
        let ahead = added.iter().filter(|route| rank(route.name()) < Some(own_rank));
        let place = ahead.filter_map(|route| route.node.index()).max().map_or(0, |last| last + 1);
        let place =
            place - usize::from(old.and_then(|route| route.node.index()).is_some_and(|old| old < place));
        operations.add(service.at("spec.http"), &place.to_string(), wanted);
    }
    Ok(())
}

fn header_route(step: Node, destination: Value) -> Value {
    let condition = |header: Node| json!({"headers": {header.get("headerName").to_string(): string_match(header.get("headerValue"))}});
    let conditions = Vec::from_iter(step.get("match").items().map(condition));
    json!({"name": step.get("name").to_value(), "match": conditions, "route": [{"destination": destination, "weight": 100}]})
}

/// Its requests are answered as those of the main route are, and a copy goes to the canary.
fn mirror_route(step: Node, main: &Route, destination: Value) -> Value {
    let condition = |written: Node| {
        let part = |(key, part): (&str, Node)| match key {
            "headers" => {
                Some(("headers", part.fields().map(|(name, way)| (name, string_match(way))).into_object()))
            }
            "method" => Some(("method", string_match(part))),
            "path" => Some(("uri", string_match(part))),
            _ => None,
        };
        written.fields().filter(|(_, part)| !part.is_empty()).filter_map(part).into_object()
    };
    json!({
        "name": step.get("name").to_value(),
        "match": Vec::from_iter(step.get("match").items().map(condition)),
        "route": main.list.to_value(),
        "mirror": destination,
        "mirrorPercentage": {"value": step.get("percentage").int().unwrap_or(100).clamp(0, 100)},
    })
}

fn string_match(ways: Node) -> Value {
    ways.fields().filter_map(|(way, text)| Some((way, text.text()?.into()))).into_object()
}
