use std::collections::BTreeMap;

use super::{at_any_size, has_step};
use crate::routers::adds_route;
use crate::rules::prelude::*;
use crate::traffic::rehearsal::rehearse;

pub(super) const RULE: Rule = Rule {
    id: "capacity/route-before-pods",
    severity: Severity::Error,
    summary: "A header or mirror route is added while the canary has no pods",
    why: "`setHeaderRoute` and `setMirrorRoute` start no pods, so the requests never reach the canary. \
          Since 1.8, Argo Rollouts also removes managed routes whenever the canary has no available pod. \
          It does not add them again.",
    bad: "
- setHeaderRoute: {name: testers, match: [{headerName: x-tester, headerValue: {exact: 'yes'}}]}
- pause: {}
",
    good: "
- setCanaryScale: {replicas: 1}
- setHeaderRoute: {name: testers, match: [{headerName: x-tester, headerValue: {exact: 'yes'}}]}
- pause: {}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const KINDS: [&str; 2] = ["setHeaderRoute", "setMirrorRoute"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|canary| KINDS.iter().any(|kind| has_step(*canary, kind)))
    else {
        return;
    };
    let Some(strategy) = at_any_size(canary, cx).filter(|strategy| strategy.routed) else { return };
    let mut in_place = BTreeMap::new();
    for moment in rehearse(&strategy) {
        let has_pods = moment.pods.canary > 0;
        for route in KINDS.iter().filter_map(|kind| moment.step.node.get(kind).present()) {
            let name = route.get("name").str().unwrap_or_default();
            if !adds_route(route) {
                in_place.remove(name);
            } else if has_pods || !cx.argo_has(Behaviour::RemovesRoutesWithoutPods) {
                in_place.insert(name, route);
            } else {
                cx.report(
                    route,
                    format!(
                        "the canary has no pods yet, so route `{name}` will be removed at once and not \
                         restored"
                    ),
                    "put `setCanaryScale: {replicas: 1}` or a `setWeight` above 0 before this step",
                );
            }
        }
        if has_pods || !moment.lasts() {
            continue;
        }
        for (name, route) in std::mem::take(&mut in_place) {
            cx.report(
                route,
                format!(
                    "the canary has no pods while the release waits, so route `{name}` will not reach the \
                     new version"
                ),
                "keep the canary at one pod or more with `setCanaryScale`, or remove the route first",
            )
            .related(super::action(moment.step.node), "no canary pods here");
        }
    }
}
