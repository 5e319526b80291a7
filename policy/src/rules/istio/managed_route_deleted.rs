use super::view::View;
use crate::routers::{Role, managed_routes};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/managed-route-deleted",
    severity: Severity::Error,
    summary: "Argo Rollouts will delete an http route that `managedRoutes` names",
    why: "Argo Rollouts deletes every http route in `managedRoutes` after each full promotion or abort. \
          That includes the first time that you apply the Rollout. Requests fall through to the next \
          route.\n\n\
          List only the routes that `setHeaderRoute` and `setMirrorRoute` steps create.",
    bad: "
# The VirtualService has a route called assets.
managedRoutes: [{name: testers}, {name: assets}]
",
    good: "
managedRoutes: [{name: testers}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of(subject, cx) else { return };
    let managed = managed_routes(view.istio.canary).filter_map(|name| Some((name.text()?, name))).into_map();
    for service in &view.virtual_services {
        for route in &service.routes {
            let Some(field) = route.name().and_then(|name| managed.get(name)) else { continue };
            let to_canary = matches!(route.backends[..], [only] if only.role == Role::Canary);
            let is_like_a_step =
                route.node.get("match").exists() && (to_canary || route.node.get("mirror").exists());
            if is_like_a_step && service.object.is_live() {
                continue;
            }
            let (help, severity) = if is_like_a_step {
                ("let a step create this route, or remove its name from `managedRoutes`", Severity::Warning)
            } else {
                (
                    "remove it from `managedRoutes`, which is only for routes that steps create",
                    Severity::Error,
                )
            };
            cx.report(
                *field,
                format!(
                    "Argo Rollouts will delete {route} of {}; it removes managed routes whenever no \
                     release is running",
                    service.object
                ),
                help,
            )
            .related(route.node.get("name"), "your own route")
            .severity(severity);
        }
    }
}
