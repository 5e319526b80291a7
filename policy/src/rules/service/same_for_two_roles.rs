use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "service/same-for-two-roles",
    severity: Severity::Error,
    summary: "One Service is named for both sides of a release",
    why: "Argo Rollouts points each of the two Services at a different revision. One Service cannot do \
          both, so the Rollout is marked `InvalidSpec`.",
    bad: "
stableService: checkout
canaryService: checkout
",
    good: "
stableService: checkout
canaryService: checkout-canary
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const PAIRS: [(&str, &str, &str); 3] = [
    ("canary", "stableService", "canaryService"),
    ("canary.pingPong", "pingService", "pongService"),
    ("blueGreen", "activeService", "previewService"),
];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let strategy = subject.at("spec.strategy");
    for (path, first_key, second_key) in PAIRS {
        let holder = strategy.at(path);
        let (first, second) = (holder.get(first_key), holder.get(second_key));
        if first.text().is_some() && first.text() == second.text() {
            cx.report(
                second,
                format!("Service `{second}` is both `{first_key}` and `{second_key}`, {REJECTED}"),
                format!("add a second Service with the same selector and name it in `{second_key}`"),
            )
            .related(first, "the same Service");
        }
    }
}
