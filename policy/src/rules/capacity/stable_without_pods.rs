use super::{action, sized};
use crate::rules::prelude::*;
use crate::traffic::rehearsal::rehearse;

pub(super) const RULE: Rule = Rule {
    id: "capacity/stable-without-pods",
    severity: Severity::Warning,
    summary: "A partial weight replaces every stable pod",
    why: "With no router, one replica and a `maxSurge` of 0, the only pod is either stable or canary. At a \
          weight of 50 or more it is the canary, which then gets all traffic.",
    bad: "
replicas: 1
maxSurge: 0
steps:
  - setWeight: 50
",
    good: "
replicas: 1
maxSurge: 1
steps:
  - setWeight: 50
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|canary| canary.0.get("maxSurge").exists()) else { return };
    let Some(strategy) =
        sized(canary, cx).filter(|strategy| !strategy.routed && cx.argo_has(Behaviour::RoundsWithinSurge))
    else {
        return;
    };
    let mut moments = rehearse(&strategy).into_iter();
    let Some(first) =
        moments.find(|moment| moment.pods.stable == 0 && moment.step.weight < strategy.total.get())
    else {
        return;
    };
    cx.report(
        action(first.step.node),
        format!(
            "a weight of {} leaves no stable pod, so the canary gets all traffic",
            strategy.total.in_words(first.step.weight)
        ),
        "allow a surge of 1, or add replicas",
    )
    .related(canary.0.get("maxSurge"), "leaves no room");
}
