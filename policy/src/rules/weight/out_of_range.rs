use super::lists;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "weight/out-of-range",
    severity: Severity::Error,
    summary: "A traffic weight is negative, too large or not a whole number",
    why: "The object is rejected, or the router sends traffic where nobody intended. The limit depends on \
          the kind:\n\n\
          - a Rollout's status: `maxTrafficWeight` (default 100)\n\
          - a Gateway API route: 1000000\n\
          - an ALB action: 999\n\
          - ingress-nginx: `canary-weight-total` (default 100)\n\n\
          Weights in a VirtualService, TrafficSplit or TraefikService are relative, and may exceed 100.",
    bad: "
status:
  canary:
    weights:
      canary: {weight: -25}
      stable: {weight: 125}
",
    good: "
status:
  canary:
    weights:
      canary: {weight: 0}
      stable: {weight: 100}
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let is_status = subject.is(Kind::ROLLOUT);
    let has_known_max = !is_status || !lists::predates_spec(subject, cx.previous);
    for list in lists::of(subject) {
        let max = list.max;
        for weight in list.weights {
            let fault = match weight.value {
                Ok(value) if value < 0 => format!("weight {value} is negative"),
                Ok(value) if value > max && has_known_max => format!("weight {value} is above {max}"),
                Ok(_) => continue,
                Err(written) if written == "null" => "a weight is missing".to_owned(),
                Err(written) => format!("weight `{written}` is not a whole number of 0 or more"),
            };
            let help = if is_status {
                format!(
                    "in a manifest, remove `status`; in a cluster, upgrade Argo Rollouts, whose abort \
                     wrote such weights before {}",
                    Behaviour::AbortWeightNotNegative.since()
                )
            } else if max == i64::from(i32::MAX) {
                "use a whole number of 0 or more; each backend gets its share of the sum".to_owned()
            } else {
                format!("use a whole number from 0 to {max}")
            };
            cx.report(weight.at, format!("{fault}, so {}", list.if_out_of_range), help);
        }
    }
}
