use super::{action, has_step, sized};
use crate::rules::prelude::*;
use crate::traffic::rehearsal::{Moment, rehearse};
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "capacity/canary-overloaded",
    severity: Severity::Warning,
    summary: "`setCanaryScale` keeps the canary too small for its weight",
    why: "A `setCanaryScale` applies to every later step. So a later `setWeight` adds traffic but no pods, \
          and the canary fails from load.\n\n\
          This is reported when each pod gets more than 1.5 times its normal traffic.",
    bad: "
replicas: 10
steps:
  - setCanaryScale: {replicas: 1}
  - setWeight: 60
",
    good: "
replicas: 10
steps:
  - setCanaryScale: {replicas: 1}
  - setCanaryScale: {matchTrafficWeight: true}
  - setWeight: 60
",
    subjects: &[Kind::ROLLOUT],
    check,
};

/// Pods that normally run at two thirds of their capacity are full at this load.
const MOST_LOAD: f64 = 1.5;

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|canary| has_step(*canary, "setCanaryScale")) else {
        return;
    };
    let Some(strategy) = sized(canary, cx).filter(|strategy| strategy.routed) else { return };
    let load = |moment: &Moment| strategy.load(moment.split.canary(), moment.pods.canary);
    for under_one_pin in rehearse(&strategy).chunk_by(Moment::has_same_pin) {
        let Some(worst) = under_one_pin.iter().rev().max_by(|a, b| load(a).total_cmp(&load(b))) else {
            continue;
        };
        let Some(pin) = worst.step.pin.filter(|_| load(worst) > MOST_LOAD) else { continue };
        let needed = strategy.total.pods_for(worst.split.canary(), strategy.replicas);
        let (weight, pods) =
            (strategy.total.in_words(worst.split.canary()), counted(worst.pods.canary, "pod"));
        let at = action(worst.step.node);
        let report = cx.report(
            at,
            format!(
                "{weight} of traffic will go to {pods}, so each gets {:.1} times its normal load",
                load(worst)
            ),
            format!(
                "scale the canary to {needed} first, or use `setCanaryScale: {{matchTrafficWeight: true}}`"
            ),
        );
        if !at.is(pin.node) {
            report.related(pin.node, format!("keeps the canary at {pods}"));
        }
    }
}
