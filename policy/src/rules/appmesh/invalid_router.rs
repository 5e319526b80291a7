use crate::routers::appmesh::{self, APP_MESH};
use crate::rules::prelude::*;
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "appmesh/invalid-router",
    severity: Severity::Error,
    summary: "The App Mesh VirtualRouter is missing, or its routes lack two targets",
    why: "The VirtualService must be provided by a VirtualRouter with at least one route. Every route \
          needs exactly two weighted targets, even a route that the Rollout does not list. Otherwise Argo \
          Rollouts rejects the Rollout.",
    bad: "
weightedTargets:
  - {virtualNodeRef: {name: checkout-stable}, weight: 100}
",
    good: "
weightedTargets:
  - {virtualNodeRef: {name: checkout-stable}, weight: 100}
  - {virtualNodeRef: {name: checkout-canary}, weight: 0}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for (field, service) in cx.objects_of(APP_MESH) {
        if appmesh::virtual_router(service).is_none() {
            cx.report(
                field,
                format!("{service} is not provided by a VirtualRouter, so there are no weights to set"),
                "set its `provider.virtualRouter.virtualRouterRef`",
            )
            .related(service.at("spec.provider"), "its provider");
        }
    }
    for router in cx.weighted_objects().iter().filter(|weighted| weighted.router.profile == APP_MESH) {
        if router.routes.is_empty() {
            cx.report(
                router.field,
                format!("{} has no routes, so the Rollout will be rejected", router.object),
                "add a route with the stable and the canary VirtualNode as its targets",
            )
            .related(router.object.at("spec.routes"), "no routes");
        }
        for route in router.routes.iter().filter(|route| route.backends.len() != 2) {
            if cx.settings.argo.is_some() {
                let help = if route.is_owned() {
                    "give it the stable and the canary VirtualNode, and no other"
                } else {
                    "give it two targets, one with `weight: 0` if needed; unused routes are validated too"
                };
                let targets = counted(route.backends.len(), "weighted target");
                cx.report(
                    route.list,
                    format!("{route} has {targets}, not 2, so the Rollout will be rejected"),
                    help,
                )
                .related(router.field, "uses this VirtualRouter");
            }
        }
    }
}
