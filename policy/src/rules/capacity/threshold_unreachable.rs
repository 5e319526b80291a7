use super::{action, sized};
use crate::rules::prelude::*;
use crate::traffic::rehearsal::rehearse;
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "capacity/threshold-unreachable",
    severity: Severity::Error,
    summary: "`replicaProgressThreshold` asks for more pods than a step has",
    why: "The threshold applies to every step that scales the canary. A step with fewer pods than the \
          threshold never completes.",
    bad: "
replicas: 10
replicaProgressThreshold: {type: Pods, value: 5}
steps:
  - setWeight: 20
",
    good: "
replicas: 10
replicaProgressThreshold: {type: Percent, value: 50}
steps:
  - setWeight: 20
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|_| cx.argo_has(Behaviour::ReplicaProgressThreshold))
    else {
        return;
    };
    let Some(threshold) = canary.0.get("replicaProgressThreshold").present() else { return };
    let Some(strategy) = sized(canary, cx) else { return };
    let Some(stuck) = rehearse(&strategy).into_iter().find(|moment| strategy.never_completes(moment)) else {
        return;
    };
    cx.report(
        action(stuck.step.node),
        format!(
            "this step's {} cannot meet the threshold, so it will never complete",
            counted(stuck.pods.canary, "canary pod")
        ),
        "use `type: Percent` with a value of at most 100",
    )
    .related(threshold.get("value"), "the threshold");
}
