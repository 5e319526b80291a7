use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/missing-service",
    severity: Severity::Error,
    summary: "A router needs `stableService` and `canaryService`, and one is not set",
    why: "A router splits requests between two Services, so Argo Rollouts rejects a Rollout that does not \
          name both.\n\n\
          Istio can use the subsets of a DestinationRule instead. Istio and ALB can use a `pingPong` pair.",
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
    let routers = cx.routers();
    // A built-in router that needs no Services has subsets or a ping-pong pair in their place.
    let splits_otherwise =
        canary.0.get("pingPong").exists() || routers.iter().any(|router| !router.profile.is_plugin());
    let (needer, at) = match routers.iter().find(|router| router.needs_services()) {
        Some(router) => (format!("the {router} router"), router.settings()),
        None if cx.argo_lacks(Behaviour::ServicesOptional) && !splits_otherwise => {
            (format!("before Argo Rollouts {} any router", Behaviour::ServicesOptional.since()), routing)
        }
        None => return,
    };
    let is_plugin = at.parent().key() == Some("plugins");
    let outcome = if is_plugin { "no weight can be set" } else { "the Rollout will be rejected" };
    for (key, side) in [("stableService", "stable"), ("canaryService", "canary")] {
        let field = canary.0.get(key);
        if field.text().is_none() {
            cx.report(
                field,
                format!("{needer} needs `{key}`, so {outcome}"),
                format!(
                    "name a Service that selects the Rollout's pods; Argo Rollouts narrows it to the \
                     {side} pods"
                ),
            )
            .related(at, "splits between two Services");
        }
    }
}
