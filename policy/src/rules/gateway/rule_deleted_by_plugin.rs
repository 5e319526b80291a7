use crate::routers::gateway::{Plugin, Route, RouteRule};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "gateway/rule-deleted-by-plugin",
    severity: Severity::Warning,
    summary: "The Gateway API plugin will delete one of your route rules",
    why: "Since 0.13, the plugin removes the rules of `setHeaderRoute` steps between releases. It finds \
          them by the names in `managedRoutes`. Up to 0.15 it also removes any rule whose only backend is \
          the canary Service, such as your own preview rule.",
    bad: "
# The Rollout names this route, with useHeaderRoutes: true.
kind: HTTPRoute
metadata: {name: checkout}
spec:
  rules:
    - matches: [{path: {value: /preview}}]
      backendRefs: [{name: checkout-canary, port: 80}]
",
    good: "
# The Rollout does not name this route.
kind: HTTPRoute
metadata: {name: checkout-preview}
spec:
  rules:
    - matches: [{path: {value: /preview}}]
      backendRefs: [{name: checkout-canary, port: 80}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(plugin) = Canary::of(subject).and_then(Plugin::of) else { return };
    for named in plugin.named_routes().into_iter().filter(|named| named.takes_header_routes) {
        let Some(route) = cx.find(named.kind, plugin.namespace(), named.name).map(Route) else { continue };
        for rule in route.rules().filter(|rule| plugin.takes_for_header_route(*rule)) {
            match (plugin.managed_route_of(rule), plugin.is_canary_only(rule)) {
                (Some(managed), false) => {
                    cx.report(
                        rule.0.get("name"),
                        "this rule has the name of a managed route, so the plugin will delete it",
                        "rename the rule, or the managed route",
                    )
                    .related(managed, "the managed route");
                }
                (None, true) if !is_from_a_step(rule, plugin.canary) => {
                    cx.report(
                        rule.0.get("backendRefs"),
                        "the canary is this rule's only backend, so the plugin (0.13 to 0.15) will \
                         delete it as a header route",
                        "upgrade the plugin, or move the rule to a route that the Rollout does not name",
                    )
                    .related(named.field, "the Rollout manages the route");
                }
                _ => {}
            }
        }
    }
}

/// Whether a rule matches a header of one of the steps. Older plugins added rules with no name.
fn is_from_a_step(rule: RouteRule, canary: Canary) -> bool {
    let headers = rule.0.get("matches").items().flat_map(|conditions| conditions.get("headers").items());
    let mut wanted = canary.steps_of("setHeaderRoute").flat_map(|step| step.get("match").items());
    wanted.any(|wanted| {
        headers.clone().any(|header| header.get("name").text() == wanted.get("headerName").text())
    })
}
