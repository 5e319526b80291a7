use crate::routers::is_controlled_by;
use crate::routers::smi::SMI;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "smi/split-not-owned",
    severity: Severity::Error,
    summary: "Your own TrafficSplit has the name of the Rollout's",
    why: "Argo Rollouts creates the TrafficSplit itself. It is named by `trafficSplitName`, or after the \
          Rollout. Argo Rollouts refuses to change one that it does not own, so no weight can be set.",
    bad: "
trafficRouting:
  smi: {rootService: checkout}
---
kind: TrafficSplit
metadata: {name: checkout}
",
    good: "
trafficRouting:
  smi: {rootService: checkout}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|_| cx.settings.argo.is_some()) else { return };
    for (_, split) in cx.objects_of(SMI) {
        if !is_controlled_by(split, subject) {
            cx.report(
                split.at("metadata.name"),
                format!("{subject} does not own {split}, so no weight can be set"),
                "delete this TrafficSplit from the manifests and the cluster; Argo Rollouts creates \
                 its own",
            )
            .related(canary.0.at("trafficRouting.smi"), "creates a TrafficSplit of that name");
        }
    }
}
