use crate::routers::smi::{self, SMI};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "smi/competing-split",
    severity: Severity::Warning,
    summary: "Your own TrafficSplit has the same root Service as the Rollout's",
    why: "A mesh follows only one TrafficSplit per Service, and which one is not defined. If it picks \
          yours, the steps continue and move no traffic.",
    bad: "
smi: {rootService: checkout}
---
kind: TrafficSplit
metadata: {name: checkout-split}
spec: {service: checkout}
",
    good: "
smi: {rootService: checkout}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(root) = SMI.settings(canary).map(smi::root_service).filter(|root| root.text().is_some()) else {
        return;
    };
    for other in cx.unlisted(Kind::TRAFFIC_SPLIT) {
        let service = other.at("spec.service");
        // One with `matches` takes only some requests, and is meant to stand beside another.
        if service.text() == root.text() && other.at("spec.matches").is_empty() {
            cx.report(
                root,
                format!("{other} also splits `{root}`, so the mesh may follow it instead of the Rollout"),
                "delete that TrafficSplit; Argo Rollouts creates its own",
            )
            .related(service, "the same root Service");
        }
    }
}
