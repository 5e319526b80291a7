use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "rollout/needs-traffic-routing",
    severity: Severity::Error,
    summary: "An option that needs `trafficRouting` is used without it",
    why: "Without a router, traffic follows the number of pods. So these options need `trafficRouting`: \
          `setCanaryScale`, `dynamicStableScale`, `scaleDownDelaySeconds`, and an experiment's `weight`. \
          Argo Rollouts marks the Rollout `InvalidSpec`.",
    bad: "
canary:
  steps:
    - setCanaryScale: {replicas: 1}
",
    good: "
canary:
  steps:
    - setWeight: 10
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    if canary.traffic_routing().is_some() || has_slip(canary.0, "trafficRouting") {
        return;
    }
    let dynamic = Some(canary.0.get("dynamicStableScale")).filter(|field| field.is_true());
    let experiment_templates = canary.experiment_templates();
    let options = dynamic
        .into_iter()
        .chain(canary.0.get("scaleDownDelaySeconds").present())
        .chain(canary.steps_of("setCanaryScale"))
        .chain(experiment_templates.filter_map(|template| template.get("weight").present()));
    for option in options {
        let key = option.key().unwrap_or_default();
        cx.report(
            option,
            format!("`{key}` needs `trafficRouting`, {REJECTED}"),
            "remove it, or set up a router under `trafficRouting`",
        );
    }
}
