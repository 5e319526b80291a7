use crate::routers::alb::{ALB, Alb};
use crate::rules::prelude::*;
use crate::rules::routing::shared::require_path_to;

pub(super) const RULE: Rule = Rule {
    id: "alb/action-not-routed",
    severity: Severity::Error,
    summary: "The Ingress has no path to the Rollout's root or stable Service",
    why: "Argo Rollouts writes the weights into an ALB action. The action is named after `rootService`, or \
          `stableService` if that is not set. Each Ingress needs a path whose backend has that name. \
          Otherwise the Rollout is rejected.",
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
