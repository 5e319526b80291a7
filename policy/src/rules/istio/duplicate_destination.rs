use super::view::View;
use crate::routers::{Host, Role};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/duplicate-destination",
    severity: Severity::Error,
    summary: "Two destinations of a route both count as stable, or both as canary",
    why: "Argo Rollouts compares only the subset and the first label of the host. It ignores the port and \
          the namespace. Every destination that matches gets that side's full weight. The weights then add \
          up to more than 100, and the canary gets the wrong share.",
    bad: "
route:
  - {destination: {host: checkout-stable, port: {number: 80}}, weight: 50}
  - {destination: {host: checkout-stable, port: {number: 81}}, weight: 50}
  - {destination: {host: checkout-canary, port: {number: 80}}, weight: 0}
",
    good: "
route:
  - {destination: {host: checkout-stable, port: {number: 80}}, weight: 100}
  - {destination: {host: checkout-canary, port: {number: 80}}, weight: 0}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of(subject, cx).filter(|_| cx.settings.argo.is_some()) else { return };
    for route in view.owned_routes().filter(|route| route.has_both_sides()) {
        for side in [Role::Stable, Role::Canary] {
            let Some(first) = route.backend(side) else { continue };
            for other in route.backends.iter().filter(|other| !other.node.is(first.node)) {
                let by_host = view.istio.services.role_of(Host::first_label(other.name));
                if other.role == side || (!other.is_stable_or_canary() && by_host == Some(side)) {
                    cx.report(
                        other.node,
                        format!(
                            "{route} has a second {side} destination, so each will get the full {side} weight"
                        ),
                        format!("keep one {side} destination in each route"),
                    )
                    .related(first.node, "the first");
                }
            }
        }
    }
}
