use super::lists;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "weight/out-of-range",
    severity: Severity::Error,
    summary: "A traffic weight is negative, too large or not a whole number",
    why: "The object is rejected, or the router sends traffic somewhere that nobody chose. Each kind has \
          its own limit: `maxTrafficWeight` (100) in a Rollout's status, 1000000 in a Gateway API route, \
          999 in an ALB action, and `canary-weight-total` (100) for ingress-nginx. Weights in a \
          VirtualService, TrafficSplit or TraefikService are relative, so they may be above 100.",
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
                    "the controller writes this: remove `status` from a manifest, and in a cluster upgrade Argo \
                     Rollouts, whose abort wrote such weights before {}",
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
