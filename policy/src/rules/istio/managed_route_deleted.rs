use super::view::View;
use crate::routers::{Role, managed_routes};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/managed-route-deleted",
    severity: Severity::Error,
    summary: "`managedRoutes` names a hand-written route, which the controller will delete",
    why: "Every http route that `managedRoutes` names is deleted whenever the Rollout is fully promoted or \
          aborted, and so as soon as it is first applied. Its requests fall through to the next route. The list \
          is only for the routes that `setHeaderRoute` and `setMirrorRoute` steps make.",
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
                (
                    "leave it to a step to make this route, or take its name out of `managedRoutes`",
                    Severity::Warning,
                )
            } else {
                (
                    "take it out of `managedRoutes`, which is only for the routes that steps make",
                    Severity::Error,
                )
            };
            cx.report(
                *field,
                format!("{route} of {} will be deleted whenever no release is under way", service.object),
                help,
            )
            .related(route.node.get("name"), "written by hand")
            .severity(severity);
        }
    }
}
