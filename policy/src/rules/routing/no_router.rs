use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/no-router",
    severity: Severity::Warning,
    summary: "`trafficRouting` names no router, so no weight is ever applied",
    why: "With `trafficRouting`, Argo Rollouts keeps every stable pod and leaves the split to a router. If \
          no router is named, `setWeight` does nothing. The canary gets its pods' share of a Service, or \
          no traffic.\n\n\
          This is not reported if the Rollout sizes its canary with `setCanaryScale`.",
    bad: "
trafficRouting: {}
steps:
  - setWeight: 20
",
    good: "
trafficRouting:
  nginx: {stableIngress: checkout}
steps:
  - setWeight: 20
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(routing) = canary.traffic_routing() else { return };
    let has_router = !cx.routers().is_empty() || !routing.get("plugins").is_empty();
    if has_router || cx.settings.argo.is_none() || canary.steps_of("setCanaryScale").next().is_some() {
        return;
    }
    if let Some(weight) = canary.steps_of("setWeight").find(|weight| matches!(weight.int(), Some(1..100))) {
        cx.report(
            routing,
            "`trafficRouting` names no router, so requests will not be split as the steps say",
            "add a router such as `istio` or `nginx`; or remove `trafficRouting` to split by the \
             number of pods",
        )
        .related(weight, "only adds canary pods");
    }
}
