use crate::routers::istio::{Istio, Protocol};
use crate::routers::{Claim, Host, Role, Route, Router};
use crate::rules::istio::View;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/route-not-listed",
    severity: Severity::Warning,
    summary: "A route splits between stable and canary, but the Rollout does not list it",
    why: "Argo Rollouts changes only the routes and VirtualServices that the Rollout lists. If two routes \
          have the same name, it changes only the first. The other routes keep their weights. Their \
          requests never reach the canary, and all move at once on promotion.",
    bad: "
# The routes api and primary both have a stable and a canary destination.
virtualService: {name: checkout, routes: [primary]}
",
    good: "
virtualService: {name: checkout, routes: [api, primary]}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    // With no route of its own the Rollout has a worse fault, which other rules report.
    for weighted in cx.weighted_objects().iter().filter(|weighted| weighted.owned().next().is_some()) {
        let owned = weighted.owned().filter_map(Route::name).into_set();
        for route in weighted.routes.iter().filter(|route| is_forgotten(route)) {
            let protocol = Protocol::ALL.into_iter().find(|protocol| protocol.holds(route));
            let key = weighted.router.list_key(route);
            let help = match (route.name(), protocol) {
                (Some(name), _) if !owned.contains(name) => format!("add `{name}` to `{key}`"),
                (_, Some(protocol @ (Protocol::Tls | Protocol::Tcp))) => {
                    match protocol.identity(route.node) {
                        Some(selector) => format!("add `{selector}` to `{key}`"),
                        None => format!("split it into one route per port, and add those to `{key}`"),
                    }
                }
                _ => format!("give it a unique name, and add that to `{key}`"),
            };
            cx.report(
                route.node,
                format!(
                    "{route} splits between stable and canary but is not listed, so its weights will \
                     never change"
                ),
                help,
            )
            .related(weighted.field.parent().get(key), "the Rollout's routes");
        }
    }
    if let Some(view) = View::of(subject, cx) {
        other_virtual_services(&view.istio, cx);
    }
}

fn other_virtual_services<'a>(istio: &Istio<'a>, cx: &mut Context<'a>) {
    let own_host = match istio.destination_rule() {
        Some(rule) => cx.given.find_named(rule).and_then(|rule| Host::of(rule.at("spec.host")).service()),
        None => Host::of(istio.services.canary).service(),
    };
    let Some((own_name, own_namespace)) = own_host else { return };
    let reaches_canary = |route: &Route| {
        let host = route.backend(Role::Canary).and_then(|backend| Host::of(backend.name).service());
        host.is_some_and(|(name, namespace)| name == own_name && namespace.may_be(own_namespace))
    };
    let named = istio.objects();
    let missing = named
        .chunk_by(|a, b| a.field.is(b.field))
        .find(|readings| readings.iter().all(|named| cx.given.find_named(*named).is_none()))
        .map(|readings| readings[0]);
    for other in cx.related(Kind::VIRTUAL_SERVICE) {
        if istio.entries_for(other).next().is_none()
            && let Some(route) =
                istio.routes(other).iter().find(|route| is_forgotten(route) && reaches_canary(route))
        {
            let help = match (missing, other.namespace().0) {
                (Some(_), Some(namespace)) if !other.namespace().may_be(own_namespace) => {
                    format!("if you meant this one, write `{}.{namespace}`", other.name())
                }
                (Some(missing), _) => format!("is `{}` meant to be `{}`?", missing.field, other.name()),
                (None, _) => "list both under `virtualServices`".to_owned(),
            };
            cx.report( istio.settings,
                format!("{other} splits between stable and canary but is not listed, so its weights will never change"),
                help)
            .related(route.node, "never changes");
        }
    }
}

/// A route that gives the canary everything is a preview, and meant to stay so.
fn is_forgotten(route: &Route) -> bool {
    let weight = |role| route.backend(role).and_then(|backend| backend.weight().int()).unwrap_or(0);
    route.claim == Claim::Forgotten && (weight(Role::Stable) > 0 || weight(Role::Canary) == 0)
}
