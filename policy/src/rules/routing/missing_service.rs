use crate::routers::Router;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/missing-service",
    severity: Severity::Error,
    summary: "A router needs `stableService` and `canaryService`, and one is not set",
    why: "A router splits requests between two Services, so Argo Rollouts rejects a Rollout that does not \
          name both. Istio can use the subsets of a DestinationRule instead, and Istio and ALB can use a \
          `pingPong` pair.",
    bad: "
stableService: checkout-stable
trafficRouting:
  smi: {}
",
    good: "
stableService: checkout-stable
canaryService: checkout-canary
trafficRouting:
  smi: {}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(routing) = canary.traffic_routing() else { return };
    let (ping_pong, subsets) =
        (canary.0.get("pingPong").exists(), routing.at("istio.destinationRule").exists());
    let needs_services = |router: &Router| match router {
        Router::Istio => !ping_pong && !subsets,
        Router::Alb => !ping_pong,
        _ => true,
    };
    let (needer, at) = match Router::used_by(canary).find(needs_services) {
        Some(router) => (format!("the {router} router"), routing.get(router.key())),
        None if cx.argo_lacks(Behaviour::ServicesOptional) && !ping_pong && !subsets => {
            (format!("before Argo Rollouts {} any router", Behaviour::ServicesOptional.since()), routing)
        }
        None => return,
    };
    for (key, side) in [("stableService", "stable"), ("canaryService", "canary")] {
        let field = canary.0.get(key);
        if field.text().is_none() {
            cx.report(
                field,
                format!("{needer} needs `{key}`, so the Rollout will be rejected"),
                format!("name a Service that selects the Rollout's pods; the controller narrows it to the {side} ones"),
            )
            .related(at, "splits between two Services");
        }
    }
}
