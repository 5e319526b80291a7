use super::look_up::Weighted;
use crate::routers::istio::{Istio, Protocol};
use crate::routers::{Host, Role, Route, Router, appmesh};
use crate::rules::istio::View;
use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "routing/missing-backend",
    severity: Severity::Error,
    summary: "A route of the Rollout lacks its stable or its canary backend",
    why: "The controller changes the weights of backends that are there, and adds none. With Istio the \
          Rollout is rejected, with Traefik and APISIX every attempt to set a weight fails, and with App Mesh \
          the steps go on while the missing side gets no traffic.",
    bad: "
route:
  - destination: {host: checkout-stable}
",
    good: "
route:
  - {destination: {host: checkout-stable}, weight: 100}
  - {destination: {host: checkout-canary}, weight: 0}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let view = View::of(subject, cx);
    for weighted in cx.weighted_objects().iter() {
        let (router, services) = (weighted.router, weighted.router.services(canary));
        let istio = view.as_ref().map(|view| &view.istio).filter(|_| router == Router::Istio);
        let subsets = istio.and_then(|istio| istio.subsets);
        let (sides, noun, outcome) = match (router, router.settings(canary)) {
            (Router::Istio, _) => {
                let noun = if subsets.is_some() { "subset" } else { "Service" };
                (subsets.unwrap_or(services), noun, "the Rollout will be rejected")
            }
            (Router::AppMesh, Some(settings)) => {
                (appmesh::virtual_nodes(settings), "VirtualNode", "it will get no traffic")
            }
            _ => (services, "Service", "no weight can be set"),
        };
        if !sides.are_distinct() {
            continue;
        }
        let mut routes = Vec::from_iter(weighted.owned());
        if routes.is_empty() {
            routes.extend(likely_meant(weighted, istio));
        }
        for route in routes {
            let others = route.backends.iter().filter(|backend| backend.role == Role::Other);
            let written = others.filter_map(|other| match subsets {
                Some(_) => other.node.at("destination.subset").text(),
                None => Host::first_label(other.name),
            });
            for (role, field) in sides.named().filter(|(role, _)| route.backend(*role).is_none()) {
                let name = field.text().unwrap_or_default();
                let weight = if role == Role::Stable { 100 } else { 0 };
                let help = if route.node.get("delegate").exists() {
                    "this route only delegates: give the Rollout the name of the delegate VirtualService"
                        .to_owned()
                } else if router == Router::Traefik && !route.list.exists() {
                    "list both Services under `spec.weighted.services`".to_owned()
                } else if let Some(near) = closest(name, written.clone().filter(|other| *other != name)) {
                    format!("the route has `{near}`: correct whichever name is misspelt")
                } else {
                    format!("add it with `weight: {weight}`")
                };
                cx.report(
                    route.list,
                    format!("{route} does not lead to the {role} {noun} `{name}`, so {outcome}"),
                    help,
                )
                .related(field, format!("the {role} {noun}"));
            }
        }
    }
}

/// The route that a Rollout which lists none, and so owns none, was most likely written for.
fn likely_meant<'w, 'a>(weighted: &'w Weighted<'a>, istio: Option<&Istio<'a>>) -> Option<&'w Route<'a>> {
    let lists_routes = match istio {
        Some(istio) => {
            Protocol::ALL.iter().any(|protocol| !istio.selectors(weighted.object, *protocol).is_empty())
        }
        None => weighted.router != Router::AppMesh || !weighted.field.parent().get("routes").is_empty(),
    };
    let mut routes =
        weighted.routes.iter().filter(|route| !istio.is_some_and(|istio| istio.is_managed(route)));
    let half_done =
        routes.clone().find(|route| route.backends.iter().any(|backend| backend.is_stable_or_canary()));
    half_done.or_else(|| routes.next()).filter(|_| !lists_routes)
}
