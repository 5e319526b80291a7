use crate::routers::ambassador::AMBASSADOR;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "ambassador/invalid-settings",
    severity: Severity::Error,
    summary: "`trafficRouting.ambassador` lists no Mapping",
    why: "Argo Rollouts reaches the canary through copies of the listed Mappings. It rejects a Rollout \
          that lists none.",
    bad: "
ambassador: {mappings: []}
",
    good: "
ambassador: {mappings: [checkout]}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(settings) = Canary::of(subject).and_then(|canary| AMBASSADOR.settings(canary)) else {
        return;
    };
    let mappings = settings.get("mappings");
    if mappings.is_list() && mappings.is_empty() {
        cx.report(
            mappings,
            "`mappings` is empty, so the Rollout will be rejected",
            "list each Mapping that routes to the stable Service",
        );
    }
}
