use super::{action, at_any_size};
use crate::rules::prelude::*;
use crate::traffic::rehearsal::{Moment, rehearse};

pub(super) const RULE: Rule = Rule {
    id: "capacity/nginx-stable-without-pods",
    severity: Severity::Warning,
    summary: "Under NGINX, the release waits with no stable pods",
    why: "At full weight, `dynamicStableScale` removes the last stable pod. ingress-nginx returns 503 when \
          the main Ingress has no endpoints, even if the canary has all the weight. That lasts until the \
          release is promoted.",
    bad: "
dynamicStableScale: true
steps:
  - setWeight: 100
  - pause: {duration: 5m}
",
    good: "
dynamicStableScale: true
steps:
  - setWeight: 99
  - pause: {duration: 5m}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|canary| canary.router("nginx").is_some()) else { return };
    let Some(strategy) = at_any_size(canary, cx).filter(|strategy| strategy.dynamic_stable_scale) else {
        return;
    };
    for run in rehearse(&strategy).chunk_by(|a, b| (a.pods.stable == 0) == (b.pods.stable == 0)) {
        let Some(first) = run.first().filter(|first| first.pods.stable == 0) else { continue };
        let Some(wait) = run.iter().find(|moment| Moment::lasts(moment)) else { continue };
        cx.report(
            action(first.step.node),
            "this step removes the last stable pod, so ingress-nginx will return 503 until promotion",
            format!(
                "stop at `setWeight: {}`, which keeps a stable pod, or turn off `dynamicStableScale`",
                strategy.total.get() - 1
            ),
        )
        .related(canary.0.get("dynamicStableScale"), "shrinks stable with its weight")
        .related(action(wait.step.node), "requests fail during this step");
    }
}
