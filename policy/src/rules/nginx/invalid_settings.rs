use crate::routers::nginx::Nginx;
use crate::rules::prelude::*;
use crate::rules::routing::shared::require_one_form;

pub(super) const RULE: Rule = Rule {
    id: "nginx/invalid-settings",
    severity: Severity::Error,
    summary: "`trafficRouting.nginx` has both `stableIngress` and `stableIngresses`, or neither",
    why: "Argo Rollouts rejects the Rollout unless exactly one of them is set.",
    bad: "
nginx:
  stableIngress: checkout
  stableIngresses: [checkout-internal]
",
    good: "
nginx:
  stableIngresses: [checkout, checkout-internal]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(nginx) = Canary::of(subject).and_then(Nginx::of) else { return };
    require_one_form(nginx.0, "stableIngress", "stableIngresses", cx);
}
