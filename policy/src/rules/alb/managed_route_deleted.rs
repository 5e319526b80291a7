use crate::routers::alb::{ALB, Alb, USE_ANNOTATION};
use crate::routers::{managed_routes, route_steps};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "alb/managed-route-deleted",
    severity: Severity::Error,
    summary: "Argo Rollouts will delete an Ingress path that `managedRoutes` names",
    why: "After each full promotion or abort, Argo Rollouts deletes the paths whose backend has the name \
          of a managed route. It also deletes the action and condition annotations of that name.",
    bad: "
alb: {ingress: checkout, rootService: checkout, servicePort: 80}
managedRoutes: [{name: checkout}]
",
    good: "
alb: {ingress: checkout, rootService: checkout, servicePort: 80}
managedRoutes: [{name: testers}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(alb) = Alb::of(canary) else { return };
    let by_name = |field: Node<'a>| Some((field.text()?, field));
    let made_by_steps = route_steps(canary).filter_map(|step| by_name(step.get("name"))).into_map();
    for (_, ingress) in cx.ingresses_of(ALB) {
        let mut managed = managed_routes(canary).filter_map(by_name).into_map();
        for backend in ingress.backends() {
            let Some((name, field)) = backend.service().text().and_then(|name| managed.remove_entry(name))
            else {
                continue;
            };
            let is_like_a_step = made_by_steps.contains_key(name)
                && backend.port().text() == Some(USE_ANNOTATION)
                && alb.action().text() != Some(name);
            if !(is_like_a_step && ingress.0.is_live()) {
                cx.report(
                    field,
                    format!(
                        "Argo Rollouts will delete the path to `{name}` from {}; it removes managed \
                         routes whenever no release is running",
                        ingress.0
                    ),
                    "give the managed route a name that no backend has; the step adds the path itself",
                )
                .related(backend.service(), "your own path")
                .severity(if is_like_a_step { Severity::Warning } else { Severity::Error });
            }
        }
    }
}
