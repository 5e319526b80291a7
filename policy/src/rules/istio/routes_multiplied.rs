use std::collections::BTreeSet;

use super::view::View;
use crate::routers::istio::Protocol;
use crate::routers::managed_routes;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/routes-multiplied",
    severity: Severity::Error,
    summary: "With `managedRoutes`, http routes without unique names multiply",
    why: "At every weight change, Argo Rollouts rebuilds the list by name to put the managed routes first. \
          It writes each route once for every route with that name. Two routes become 4, then 16, then \
          256, until the VirtualService is too large to store.\n\n\
          The same happens if `managedRoutes` lists a name twice.",
    bad: "
http:
  - match: [{uri: {prefix: /assets}}]
  - match: [{uri: {prefix: /docs}}]
  - name: primary
",
    good: "
http:
  - {name: assets, match: [{uri: {prefix: /assets}}]}
  - {name: docs, match: [{uri: {prefix: /docs}}]}
  - name: primary
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of_built_in(subject, cx).filter(|_| cx.argo_has(Behaviour::IstioReordersRoutes))
    else {
        return;
    };
    let mut managed = BTreeSet::new();
    for field in managed_routes(view.istio.canary) {
        if field.text().is_some_and(|name| !managed.insert(name)) {
            cx.report(
                field,
                format!(
                    "`{field}` is listed twice, so Argo Rollouts will copy the route at every weight change"
                ),
                "list it once",
            )
            .fix_by_removing(field.parent());
        }
    }
    for service in view.virtual_services.iter().filter(|_| !managed.is_empty()) {
        let mut names = BTreeSet::new();
        for route in service.routes.iter().filter(|route| Protocol::Http.holds(route)) {
            if !names.insert(route.name().unwrap_or_default()) {
                let problem = route
                    .name()
                    .map_or("has no name either".into(), |name| format!("is also named `{name}`"));
                cx.report(
                    route.node,
                    format!(
                        "an earlier route {problem}, so Argo Rollouts will copy both at every weight change"
                    ),
                    "give each http route a unique name",
                )
                .related(
                    view.istio.canary.0.at("trafficRouting.managedRoutes"),
                    "makes the controller sort routes by name",
                );
            }
        }
    }
}
