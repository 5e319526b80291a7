use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-surge",
    severity: Severity::Error,
    summary: "`maxSurge` and `maxUnavailable` leave no room to replace a pod",
    why: "If both are zero, Argo Rollouts marks the Rollout `InvalidSpec`. If either is not a whole number \
          or a percentage, it silently reads both as zero. A canary without `trafficRouting` then cannot \
          advance.",
    bad: "
maxSurge: 0
maxUnavailable: 0%
",
    good: "
maxSurge: 1
maxUnavailable: 0%
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let (surge, unavailable) = (canary.0.get("maxSurge"), canary.0.get("maxUnavailable"));
    if amount(surge) == Some(0) && amount(unavailable) == Some(0) {
        cx.report(
            surge,
            format!("`maxSurge` and `maxUnavailable` are both zero, {REJECTED}"),
            "raise one of them",
        )
        .related(unavailable, "also zero");
    }
    for field in
        [surge, unavailable].into_iter().filter(|field| field.rendered().is_some() || field.int().is_some())
    {
        if amount(field).is_none_or(|amount| amount < 0) {
            let key = field.key().unwrap_or_default();
            let severity =
                if canary.traffic_routing().is_some() { Severity::Warning } else { Severity::Error };
            cx.report(
                field,
                format!(
                    "`{field}` is not a number of pods or a percentage, so Argo Rollouts cannot compute \
                     `{key}`"
                ),
                "write a whole number such as `1`, or a percentage such as `25%`",
            )
            .severity(severity);
        }
    }
}

/// The number in `2`, `"2"` or `25%`.
fn amount(field: Node) -> Option<i64> {
    match field.str() {
        Some(text) => text.strip_suffix('%').unwrap_or(text).parse().ok(),
        None => field.int(),
    }
}
