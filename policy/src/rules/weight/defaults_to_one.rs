use super::lists;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "weight/defaults-to-one",
    severity: Severity::Warning,
    summary: "A backend has no weight, so it defaults to 1",
    why: "In a Gateway API route or a TraefikService, a missing weight is 1. It is not 0, as in Istio, and \
          not the rest of 100. Next to a canary of 10, a stable backend with no weight gets 9% of the \
          traffic.",
    bad: "
backendRefs:
  - {name: checkout-stable, port: 80}
  - {name: checkout-canary, port: 80, weight: 10}
",
    good: "
backendRefs:
  - {name: checkout-stable, port: 80, weight: 90}
  - {name: checkout-canary, port: 80, weight: 10}
",
    subjects: &[],
    check,
};

/// Smaller weights read as a ratio, such as 3 to 1, in which the default may be meant.
const LEAST_PERCENTAGE: i64 = 5;

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for list in lists::of(subject) {
        let values = list.weights.iter().filter_map(|weight| weight.value.as_ref().ok().copied());
        if values.clone().all(|value| value < LEAST_PERCENTAGE) {
            continue;
        }
        let total: i128 = values.map(i128::from).sum();
        for weight in list.weights.iter().filter(|weight| !weight.at.exists() && weight.value == Ok(1)) {
            cx.report(
                weight.at,
                format!("this backend has no weight, so it will get 1 in {total} of the traffic"),
                "give every backend of the list a weight",
            );
        }
    }
}
