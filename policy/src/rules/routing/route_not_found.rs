use super::shared::suggest;
use crate::routers::istio::{Istio, Protocol, is_istio};
use crate::routers::{Route, RouteList, Weighted};
use crate::rules::istio::View;
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "routing/route-not-found",
    severity: Severity::Error,
    summary: "The Rollout lists a route that does not exist",
    why: "With Istio or APISIX, the release stops. With App Mesh, the steps continue and move no traffic. \
          So they do if an Istio VirtualService has no route of that protocol at all.\n\n\
          An entry of `tlsRoutes` or `tcpRoutes` must have exactly the port and SNI hosts of the route. \
          With no `rules`, APISIX uses the rule named after the ApisixRoute.",
    bad: "
virtualService: {name: checkout, routes: [main]}
---
kind: VirtualService
spec:
  http:
    - name: primary
",
    good: "
virtualService: {name: checkout, routes: [primary]}
---
kind: VirtualService
spec:
  http:
    - name: primary
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for weighted in cx.weighted_objects().iter() {
        if let Some(list) = weighted.router.route_list() {
            listed_by_name(list, weighted, cx);
        } else if is_istio(weighted.router.profile) {
            View::of(subject, cx).inspect(|view| virtual_service(&view.istio, weighted, cx));
        }
    }
}

fn listed_by_name<'a>(list: RouteList<'a>, weighted: &Weighted<'a>, cx: &mut Context<'a>) {
    let (object, key) = (weighted.object, list.key);
    let present = weighted.routes.iter().filter_map(Route::name).into_set();
    let advice = if present.is_empty() {
        "list a route, and give it a `name`".to_owned()
    } else {
        format!("list one of its routes: {}", quoted_list(&present))
    };
    for field in list.names {
        let Some(name) = field.text().filter(|name| !present.contains(name)) else { continue };
        let help = match field.index() {
            Some(_) => suggest(name, present.iter().copied(), advice.clone()),
            None => {
                format!("without `{key}` the {}'s own name is used; in `{key}`, {advice}", object.kind().name)
            }
        };
        cx.report(field, format!("{object} has no route `{name}`, so {}", list.if_missing), help)
            .related(object.at(list.routes_at), "its routes");
    }
}

/// Istio has a list for each protocol, and selects tls and tcp routes by what they match.
fn virtual_service<'a>(istio: &Istio<'a>, weighted: &Weighted<'a>, cx: &mut Context<'a>) {
    let object = weighted.object;
    if weighted.routes.is_empty() {
        cx.report(
            weighted.field,
            format!("{object} has no routes, so the release cannot start"),
            "give it an http, tls or tcp route with a stable and a canary destination",
        )
        .related(object.spec(), "no routes");
        return;
    }
    for protocol in Protocol::ALL {
        let list = object.spec().get(protocol.key());
        let mut present = list.items().filter_map(|route| protocol.identity(route)).into_set();
        present.remove("");
        let choices = quoted_list(&present);
        let harmless = !list.exists() && weighted.owned().next().is_some();
        for selector in istio.selectors(object, protocol) {
            let wanted = protocol.wanted_by(selector);
            if wanted.is_empty() || present.contains(&wanted) {
                continue;
            }
            let help = match protocol {
                _ if list.is_empty() => format!("add the route, or remove `{}`", protocol.list_key()),
                Protocol::Http if present.is_empty() => format!("give the route `name: {wanted}`"),
                Protocol::Http => {
                    let advice = format!("list one of its routes: {choices}");
                    suggest(&wanted, present.iter().map(String::as_str), advice)
                }
                _ if present.is_empty() => {
                    "split it into one route per port; a route that matches several ports cannot be \
                     listed"
                        .into()
                }
                _ => format!("list exactly what a route matches: {choices}"),
            };
            let outcome =
                if list.exists() { istio.if_broken() } else { "the steps will move no traffic on it" };
            cx.report(selector, format!("{object} has no {protocol} route `{wanted}`, so {outcome}"), help)
                .related(list, format!("its {protocol} routes"))
                .severity(if harmless { Severity::Warning } else { Severity::Error });
        }
    }
}
