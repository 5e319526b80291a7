use super::shared::suggest;
use crate::routers::{managed_routes, route_steps};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/route-not-managed",
    severity: Severity::Error,
    summary: "A header or mirror route is not listed in `managedRoutes`",
    why: "`managedRoutes` sets the order of the routes that steps add, and tells Argo Rollouts what to \
          remove afterwards. A step whose route is not listed gets the Rollout rejected.",
    bad: "
trafficRouting:
  managedRoutes: [{name: testers}]
steps:
  - setHeaderRoute: {name: tester}
",
    good: "
trafficRouting:
  managedRoutes: [{name: testers}]
steps:
  - setHeaderRoute: {name: testers}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(routing) = canary.traffic_routing() else { return };
    let managed = managed_routes(canary).filter_map(Node::text).into_set();
    for field in route_steps(canary).map(|step| step.get("name")) {
        let Some(name) = field.text() else {
            cx.report(
                field,
                "this route has no name, so the Rollout will be rejected",
                "give it a `name`, and list that in `managedRoutes`",
            );
            continue;
        };
        if !managed.contains(name) {
            let advice = format!("add `- name: {name}` to `trafficRouting.managedRoutes`");
            cx.report(
                field,
                format!("route `{name}` is not in `managedRoutes`, so the Rollout will be rejected"),
                suggest(name, managed.iter().copied(), advice),
            )
            .related(routing.get("managedRoutes"), format!("does not list `{name}`"));
        }
    }
}
