use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/analysis-cannot-fail",
    severity: Severity::Warning,
    summary: "A Canary's analysis has no metric and no webhook that can stop a release",
    why: "Every release whose pods become ready is promoted, even if all its requests fail. If you want \
          that, set `skipAnalysis: true`.",
    bad: "
analysis: {interval: 1m, threshold: 5, stepWeight: 10}
",
    good: "
analysis:
  interval: 1m
  threshold: 5
  stepWeight: 10
  metrics:
    - name: request-success-rate
      thresholdRange: {min: 99}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    // A `confirm-rollout` gate is asked before the new version runs, so it cannot judge it.
    let judges =
        |hook: Node| !matches!(hook.get("type").str(), Some("confirm-rollout" | "event" | "post-rollout"));
    let has_checks = canary.metrics().next().is_some() || canary.webhooks().any(judges);
    if has_checks || canary.skips_analysis() || !canary.analysis().is_map() {
        return;
    }
    cx.report(
        canary.analysis().get("metrics"),
        "this analysis measures nothing, so every release that becomes ready will be promoted",
        "add a metric such as `request-success-rate`, or set `skipAnalysis: true`",
    );
}
