use crate::model::selector;
use crate::routers::gateway::{GATEWAY, GROUP, ROUTE_KINDS, Route};
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "gateway/route-not-attached",
    severity: Severity::Error,
    summary: "No listener of a route's Gateway accepts the route",
    why: "The route gets no traffic from that Gateway, so a release that shifts its weights tests nothing. \
          A listener must:\n\n\
          - match the `sectionName` and `port` of the reference\n\
          - support the route's kind\n\
          - allow the route's namespace (by default, only the Gateway's own)\n\
          - share a hostname with the route",
    bad: "
# A Gateway in the namespace edge, with routes in shop.
listeners:
  - {name: http, protocol: HTTP, port: 80}
",
    good: "
listeners:
  - name: http
    protocol: HTTP
    port: 80
    allowedRoutes:
      namespaces: {from: All}
",
    subjects: ROUTE_KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for parent in Route(subject).parents().filter(|parent| parent.kind() == GATEWAY) {
        let Some(gateway) = parent.name().and_then(|name| cx.find(GATEWAY, parent.namespace(), name)) else {
            continue;
        };
        // Gateways have common names, so one that states no namespace may be another's.
        if gateway.namespace().0.and(parent.namespace().0).is_none() {
            continue;
        }
        let listeners = gateway.at("spec.listeners").items();
        let (section, port) = (parent.0.get("sectionName"), parent.0.get("port"));
        let is_chosen = |listener: &Node| {
            section.text().is_none_or(|name| listener.get("name").str() == Some(name))
                && port.int().is_none_or(|port| listener.get("port").int() == Some(port))
        };
        let refusals = listeners.clone().filter(is_chosen).map(|listener| refusal(listener, subject, cx));
        let Some(refusals) = refusals.collect::<Option<Vec<_>>>() else { continue };
        // The listener that came nearest to accepting the route has the most useful complaint.
        if let Some(refusal) = refusals.into_iter().max_by_key(|refusal| refusal.checks_passed) {
            let message =
                format!("{gateway} has no listener that accepts this route, so it will get no traffic");
            cx.report(parent.0, message, refusal.help).related(refusal.at, refusal.label);
        } else if let Some(field) = section.present().or(port.present()) {
            let known =
                listeners.map(|listener| format!("{}:{}", listener.get("name"), listener.get("port")));
            cx.report(
                field,
                format!("{gateway} has no such listener, so this route will get no traffic from it"),
                format!("choose one of its listeners by name or port: {}", quoted_list(known)),
            )
            .related(gateway.at("spec.listeners"), "the Gateway's listeners");
        }
    }
}

/// Why a listener does not accept a route.
struct Refusal<'a> {
    checks_passed: u8,
    at: Node<'a>,
    label: String,
    help: &'static str,
}

fn refusal<'a>(listener: Node<'a>, route: Object<'a>, cx: &Context<'a>) -> Option<Refusal<'a>> {
    let hostnames = route.at("spec.hostnames").items().filter_map(Node::text);
    let hostname = listener.get("hostname");
    if !carries(listener, route.kind()) {
        Some(Refusal {
            checks_passed: 0,
            at: listener.at("allowedRoutes.kinds").present().unwrap_or(listener.get("protocol")),
            label: format!("this listener accepts no {}", route.kind().name),
            help: "attach the route to a listener for its protocol",
        })
    } else if !allows_namespace(listener, route.namespace(), cx) {
        Some(Refusal {
            checks_passed: 1,
            at: listener.at("allowedRoutes.namespaces").present().unwrap_or(listener),
            label: format!("this listener accepts no routes from namespace `{}`", route.namespace().0?),
            help: "allow the route's namespace in the listener's `allowedRoutes.namespaces`",
        })
    } else if hostnames.clone().map(|name| Some(overlap(name, hostname.text()?))).max()? == Some(false) {
        Some(Refusal {
            checks_passed: 2,
            at: hostname,
            label: format!("this does not match {}", quoted_list(hostnames)),
            help: "give the route a hostname that the listener serves",
        })
    } else {
        None
    }
}

fn carries(listener: Node, route: Kind) -> bool {
    let kinds = listener.at("allowedRoutes.kinds");
    if !kinds.is_empty() {
        let is_route = |kind: Node| {
            kind.get("group").str().unwrap_or(GROUP) == route.group
                && kind.get("kind").str() == Some(route.name)
        };
        return kinds.items().any(is_route);
    }
    match listener.get("protocol").str() {
        Some("HTTP" | "HTTPS") => route == Kind::HTTP_ROUTE || route == Kind::GRPC_ROUTE,
        Some("TLS") => route == Kind::TLS_ROUTE || route == Kind::TCP_ROUTE,
        Some("TCP") => route == Kind::TCP_ROUTE,
        Some("UDP") => false,
        _ => true,
    }
}

/// True, too, where it cannot be known.
fn allows_namespace(listener: Node, namespace: Namespace, cx: &Context) -> bool {
    let allowed = listener.at("allowedRoutes.namespaces");
    match allowed.get("from").str().unwrap_or("Same") {
        "Same" => listener.object().namespace().may_be(namespace),
        "Selector" => {
            let Some(given) = namespace.0.and_then(|name| cx.find(Kind::NAMESPACE, Namespace::ANY, name))
            else {
                return true;
            };
            // The API server adds this label, so a manifest lacks it.
            let is_by_name = |requirement: Node| {
                [requirement.key(), requirement.get("key").str()]
                    .contains(&Some("kubernetes.io/metadata.name"))
            };
            selector::unmet_requirements(allowed.get("selector"), given.at("metadata.labels")).all(is_by_name)
        }
        _ => true,
    }
}

/// Whether some host matches both names. `*.example.com` stands for one or more labels.
fn overlap(a: &str, b: &str) -> bool {
    let covers =
        |wide: &str, narrow: &str| wide.strip_prefix('*').is_some_and(|suffix| narrow.ends_with(suffix));
    a == b || covers(a, b) || covers(b, a)
}
