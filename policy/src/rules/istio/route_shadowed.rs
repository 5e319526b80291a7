use super::view::View;
use crate::routers::istio::{Protocol, takes_everything};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/route-shadowed",
    severity: Severity::Error,
    summary: "An earlier route takes every request, so the Rollout's route gets none",
    why: "Istio uses the first route that matches. Argo Rollouts changes the weights of the later route, \
          but no request reaches it. The canary is promoted untested.",
    bad: "
http:
  - name: default
  - name: primary
    match: [{uri: {prefix: /api}}]
",
    good: "
http:
  - name: primary
    match: [{uri: {prefix: /api}}]
  - name: default
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of(subject, cx) else { return };
    for service in &view.virtual_services {
        let routes = service
            .routes
            .iter()
            .filter(|route| Protocol::Http.holds(route) && !view.istio.is_managed(route));
        let mut from_catch_all = routes.skip_while(|route| !takes_everything(route.node));
        let Some(catch_all) = from_catch_all.next().filter(|route| !route.is_owned()) else { continue };
        for route in from_catch_all.filter(|route| route.is_owned()) {
            cx.report(
                route.node,
                format!(
                    "{route} comes after a route that takes every request, so its weights will have \
                     no effect"
                ),
                format!("move it above {catch_all}"),
            )
            .related(catch_all.node, "matches everything");
        }
    }
}
