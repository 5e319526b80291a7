use super::lists;
use crate::routers::AllZero;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "weight/all-zero",
    severity: Severity::Error,
    summary: "Every backend of a route has a weight of zero",
    why: "No backend can be chosen, so every matching request fails. Istio rejects such a route, and \
          counts a missing weight as zero.\n\n\
          Other routers accept it, so for them this is a warning.",
    bad: "
route:
  - destination: {host: checkout-stable}
  - destination: {host: checkout-canary}
",
    good: "
route:
  - destination: {host: checkout-stable}
    weight: 100
  - destination: {host: checkout-canary}
    weight: 0
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for list in lists::of(subject) {
        if list.weights.is_empty() || list.weights.iter().any(|weight| weight.value != Ok(0)) {
            continue;
        }
        let (outcome, severity) = match list.if_all_zero {
            AllZero::Works => continue,
            AllZero::ServesNothing => ("all of this traffic will fail", Severity::Warning),
            AllZero::IsRejected => (list.if_out_of_range, Severity::Error),
        };
        cx.report(
            list.at,
            format!("no backend has a weight above 0, so {outcome}"),
            "give the stable backend a weight, such as 100",
        )
        .severity(severity);
    }
}
