use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/set-weight-out-of-range",
    severity: Severity::Error,
    summary: "A `setWeight` step is negative or above the total",
    why: "A weight is out of 100, or out of `maxTrafficWeight` if that is set. The CRD has no limits, so \
          the apply succeeds. Argo Rollouts then marks the Rollout `InvalidSpec`.",
    bad: "
- setWeight: 120
",
    good: "
- setWeight: 100
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let max = canary.max_traffic_weight();
    for weight in canary.steps_of("setWeight") {
        if weight.int().is_some_and(|weight| weight < 0 || weight > max) {
            cx.report(
                weight,
                format!("weight {weight} is out of range, {REJECTED}"),
                format!("use a weight from 0 to {max}"),
            );
        }
    }
}
