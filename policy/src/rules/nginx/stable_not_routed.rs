use crate::routers::nginx::NGINX;
use crate::rules::prelude::*;
use crate::rules::routing::shared::require_path_to;

pub(super) const RULE: Rule = Rule {
    id: "nginx/stable-not-routed",
    severity: Severity::Error,
    summary: "The stable Ingress has no path to the stable Service",
    why: "The canary Ingress is a copy of the rules that route to `stableService`. If there are none, Argo \
          Rollouts rejects the Rollout. A default backend does not count.",
    bad: "
backend:
  service: {name: checkout}
",
    good: "
backend:
  service: {name: checkout-stable}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    require_path_to(canary.0.get("stableService"), NGINX, cx);
}
