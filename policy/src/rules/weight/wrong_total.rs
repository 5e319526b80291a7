use super::lists;
use crate::routers::nginx::{self, LEAST_TOTAL};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "weight/wrong-total",
    severity: Severity::Error,
    summary: "Weights do not add up to their total",
    why: "The weights in a Rollout's status must add up to `maxTrafficWeight`. Argo Rollouts sizes \
          ReplicaSets by them, and reuses them on a full promotion. Relative weights may have any sum, and \
          are not checked.\n\n\
          For ingress-nginx it is a warning. A `canary-weight-total` below 100 counts as 100, so the \
          canary gets less than you expect.",
    bad: "
weights:
  canary: {weight: 20}
  stable: {weight: 100}
",
    good: "
weights:
  canary: {weight: 20}
  stable: {weight: 80}
",
    subjects: &[Kind::ROLLOUT, Kind::INGRESS],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    if subject.is(Kind::INGRESS) { check_nginx(subject, cx) } else { check_status(subject, cx) }
}

fn check_status<'a>(rollout: Object<'a>, cx: &mut Context<'a>) {
    let Some(list) = lists::recorded(rollout) else { return };
    let values = list.weights.iter().map(|weight| weight.value.as_ref().ok().copied().map(i128::from));
    let Some(total) = values.sum::<Option<i128>>() else { return };
    if total == i128::from(list.max) || lists::predates_spec(rollout, cx.previous) {
        return;
    }
    cx.report(
        list.at,
        format!("the weights in `status` add up to {total}, not {}", list.max),
        "in a manifest, remove `status`; otherwise give stable what the other weights leave",
    );
}

fn check_nginx<'a>(ingress: Object<'a>, cx: &mut Context<'a>) {
    let annotations = ingress.at("metadata.annotations").fields();
    for total in annotations.filter_map(|(key, weight)| nginx::total_beside(key, weight)?) {
        if nginx::annotated_number(total).is_ok_and(|total| total >= LEAST_TOTAL) {
            continue;
        }
        cx.report(
            total,
            format!("ingress-nginx will use a total of {LEAST_TOTAL} instead of `{total}`"),
            format!("use a whole number of {LEAST_TOTAL} or more, and scale `canary-weight` to it"),
        )
        .severity(Severity::Warning);
    }
}
