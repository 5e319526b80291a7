use crate::routers::alb::{ALB, Alb};
use crate::routers::ingress::IngressBackend;
use crate::routers::istio::{Protocol, is_istio};
use crate::routers::{Backend, Claim, Route, Router, adds_route};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/route-step-too-broad",
    severity: Severity::Warning,
    summary: "A header or mirror route will take other services' requests, or skip a rewrite",
    why: "Argo Rollouts puts the route first, and builds it only from the step. In Istio it lacks the \
          paths and the `rewrite` of the Rollout's own route. In an ALB Ingress it is added as `/*` to \
          every host. So it takes requests that were meant for another service, or they arrive with the \
          wrong path.",
    bad: "
# The Rollout has a setHeaderRoute step.
http:
  - name: primary
    match: [{uri: {prefix: /checkout}}]
  - name: ledger
    match: [{uri: {prefix: /ledger}}]
    route: [{destination: {host: ledger}}]
",
    good: "
# A parent VirtualService matches /checkout, and delegates it to this one.
http:
  - name: primary
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|_| cx.settings.argo.is_some()) else { return };
    let header = canary.steps_of("setHeaderRoute").find(|step| adds_route(*step));
    let mirrors = canary.steps_of("setMirrorRoute").filter(|step| adds_route(*step));
    let any_step = header.or(mirrors.clone().next());
    let broad_step = header.or(mirrors.clone().find(|step| step.get("match").items().any(takes_any_path)));
    let Some(any_step) = any_step else { return };

    for service in cx.weighted_objects().iter().filter(|weighted| is_istio(weighted.router.profile)) {
        let http = service.routes.iter().filter(|route| Protocol::Http.holds(route));
        let own = Vec::from_iter(http.clone().filter(|route| route.is_owned()));
        if let Some(rewrite) = own.iter().find_map(|route| route.node.get("rewrite").present()) {
            cx.report(
                any_step,
                "this step's route lacks the `rewrite` of the Rollout's route, so its requests will \
                 arrive with the wrong path",
                "rewrite the path earlier, or let the application serve both paths",
            )
            .related(rewrite, "not copied");
        } else if let Some(step) =
            broad_step.filter(|_| !own.is_empty() && own.iter().all(|route| has_own_paths(route)))
            && let Some(other) = http.clone().find(|route| serves_another(route, own[0]))
        {
            cx.report(
                step,
                format!(
                    "this step's route comes first and matches every path, so it will also take requests \
                     from {other}"
                ),
                "move the Rollout's route to a delegate VirtualService, and name that in the Rollout",
            )
            .related(other.node, "another service's");
        }
    }

    let Some((step, alb)) = header.zip(Alb::of(canary)) else { return };
    let Some(action) = alb.action().text() else { return };
    let is_own = |backend: &IngressBackend| {
        let name = backend.service().text();
        name == Some(action) || alb.services().role_of(name).is_some()
    };
    for (_, ingress) in cx.ingresses_of(ALB) {
        let own_hosts = ingress.backends().filter(is_own).map(IngressBackend::host).into_set();
        if let Some(other) = ingress.backends().find(|backend| !own_hosts.contains(backend.host())) {
            cx.report(
                step,
                format!(
                    "this step adds its route to every host of {}, so it will take requests from \
                     another service",
                    ingress.0
                ),
                "move that host to another Ingress; `group.name` keeps both on one load balancer",
            )
            .related(other.service(), "will lose matching requests to the canary");
        }
    }
}

fn takes_any_path(condition: Node) -> bool {
    !condition.get("path").exists() || condition.at("path.prefix").str() == Some("/")
}

fn has_own_paths(route: &Route) -> bool {
    let is_narrow =
        |condition: Node| condition.get("uri").exists() && condition.at("uri.prefix").str() != Some("/");
    !route.node.get("match").is_empty() && route.node.get("match").items().all(is_narrow)
}

fn serves_another(route: &Route, own: &Route) -> bool {
    let own_host = own.backends.first().and_then(|backend| backend.name.text());
    let is_foreign = |backend: &Backend| {
        backend.name.text() != own_host && (!backend.is_stable_or_canary() || route.has_both_sides())
    };
    route.claim == Claim::Unrelated && route.backends.iter().any(is_foreign)
}
