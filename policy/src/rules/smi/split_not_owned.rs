use crate::routers::is_controlled_by;
use crate::routers::smi::SMI;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "smi/split-not-owned",
    severity: Severity::Error,
    summary: "A TrafficSplit that the Rollout did not make has the name of the Rollout's own",
    why: "The controller makes the TrafficSplit itself, named by `trafficSplitName` or else after the Rollout, \
          and refuses to change one that it does not own. Every attempt to set a weight fails.",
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
                format!("{subject} makes its own {split} and will refuse to change this one, so no weight can be set"),
                "delete this TrafficSplit, from the manifests and from the cluster",
            )
            .related(canary.0.at("trafficRouting.smi"), "makes a TrafficSplit of that name");
        }
    }
}
