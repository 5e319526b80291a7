use super::{action, at_any_size, has_step, sized};
use crate::rules::prelude::*;
use crate::traffic::rehearsal::{Moment, rehearse};
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "capacity/canary-without-pods",
    severity: Severity::Warning,
    summary: "A step gives the canary weight and no pods",
    why: "A canary with no pods gets no traffic, whatever its weight. Pauses and analyses then pass \
          without testing the new version.\n\n\
          The cause is a `setCanaryScale` of 0. With no router it can also be rounding, when `maxSurge` is \
          0 and there are few replicas.",
    bad: "
steps:
  - setCanaryScale: {replicas: 0}
  - setWeight: 20
",
    good: "
steps:
  - setWeight: 20
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let strategy = match canary.traffic_routing() {
        Some(_) if has_step(canary, "setCanaryScale") => at_any_size(canary, cx),
        None if canary.0.get("maxSurge").exists() && cx.argo_has(Behaviour::RoundsWithinSurge) => {
            sized(canary, cx)
        }
        _ => None,
    };
    let Some(strategy) = strategy else { return };
    let is_empty = |moment: &Moment| moment.step.weight > 0 && moment.pods.canary == 0;
    for run in rehearse(&strategy).chunk_by(|a, b| is_empty(a) == is_empty(b)) {
        let Some(first) = run.first().filter(|first| is_empty(first)) else { continue };
        let (at, weight) = (action(first.step.node), strategy.total.in_words(first.step.weight));
        let Some(pin) = first.step.pin.filter(|_| strategy.routed) else {
            let replicas = counted(strategy.replicas, "replica");
            let message =
                format!("{weight} of {replicas} rounds to no canary pod, so this step tests nothing");
            cx.report(at, message, "allow a surge of 1, or add replicas")
                .related(canary.0.get("maxSurge"), "leaves no room");
            continue;
        };
        let report = cx.report(
            at,
            format!("the canary has a weight of {weight} but no pods, so it gets no traffic"),
            "use `setCanaryScale: {matchTrafficWeight: true}`, which gives it pods whenever it has weight",
        );
        if !at.is(pin.node) {
            report.related(pin.node, "keeps the canary at zero pods");
        }
    }
}
