use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "progress/auto-promotion-ignored",
    severity: Severity::Warning,
    summary: "`autoPromotionSeconds` is set but auto-promotion is off",
    why: "With `autoPromotionEnabled: false`, the timer never runs. The release waits for a manual \
          promotion, with no deadline.",
    bad: "
autoPromotionEnabled: false
autoPromotionSeconds: 300
",
    good: "
autoPromotionSeconds: 300
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(strategy) = Rollout(subject).blue_green() else { return };
    let (enabled, seconds) = (strategy.get("autoPromotionEnabled"), strategy.get("autoPromotionSeconds"));
    if enabled.bool() == Some(false) && seconds.int().is_some_and(|seconds| seconds > 0) {
        cx.report(
            seconds,
            format!("the timer of {seconds}s never runs, so the release waits until someone promotes it"),
            "remove `autoPromotionEnabled` to use the timer, or remove the timer",
        )
        .related(enabled, "turns the timer off");
    }
}
