use crate::routers::alb::{ALB, Alb};
use crate::rules::prelude::*;
use crate::rules::routing::shared::require_path_to;

pub(super) const RULE: Rule = Rule {
    id: "alb/action-not-routed",
    severity: Severity::Error,
    summary: "The Ingress has no path to the Rollout's root or stable Service",
    why: "The weights are an action that is named after `rootService`, or `stableService` without it. Argo \
          Rollouts rejects the Rollout unless a path of each Ingress has a backend of that name.",
    bad: "
# The Rollout has rootService: checkout.
backend:
  service: {name: checkout-stable, port: {name: use-annotation}}
",
    good: "
backend:
  service: {name: checkout, port: {name: use-annotation}}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(alb) = Alb::of(canary) else { return };
    // Ping-pong has no stable Service to fall back on, which `alb/invalid-settings` reports.
    if alb.0.get("rootService").exists() || !canary.0.get("pingPong").exists() {
        require_path_to(alb.action(), ALB, cx);
    }
}
