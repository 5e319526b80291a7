use crate::model::flagger::{FlaggerCanary, Metric};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/invalid-threshold",
    severity: Severity::Error,
    summary: "A metric's threshold passes every release, or none",
    why: "`request-success-rate` is a percentage, and needs a `min`. `request-duration` is in whole \
          milliseconds, and needs a `max`. Any other metric with no threshold fails as soon as it is above \
          0.\n\n\
          A threshold that nothing can meet is an error. One that almost anything meets is a warning.",
    bad: "
- name: request-success-rate
  thresholdRange: {min: 0.99}
",
    good: "
- name: request-success-rate
  thresholdRange: {min: 99}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

enum Outcome {
    NeverPasses,
    SeldomPasses,
    SeldomFails,
}

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for metric in FlaggerCanary(subject).metrics() {
        let Some((outcome, fault, help)) = judge(metric) else { continue };
        let (outcome, severity) = match outcome {
            Outcome::NeverPasses => ("every release will be rolled back", Severity::Error),
            Outcome::SeldomPasses => ("good releases will be rolled back", Severity::Warning),
            Outcome::SeldomFails => ("broken releases will pass it", Severity::Warning),
        };
        let at = metric.0.get("thresholdRange").present().or(metric.0.get("threshold").present());
        cx.report(at.unwrap_or(metric.0), format!("`{}` {fault}, so {outcome}", metric.name()), help)
            .severity(severity);
    }
}

fn judge(metric: Metric) -> Option<(Outcome, &'static str, &'static str)> {
    use Outcome::*;
    const PERCENT: &str = "set the minimum in percent, such as `thresholdRange: {min: 99}`";
    const MILLISECONDS: &str = "set the maximum in milliseconds, such as `thresholdRange: {max: 500}`";
    const BOUND: &str = "set `thresholdRange.min` or `thresholdRange.max`";

    let (range, single) = (metric.0.get("thresholdRange"), metric.0.get("threshold"));
    let (min, max) = match metric.name() {
        _ if range.exists() => (range.get("min"), range.get("max")),
        Metric::SUCCESS_RATE => (single, range.get("max")),
        _ => (range.get("min"), single),
    };
    if [min, max].iter().any(|bound| bound.exists() && bound.number().is_none()) {
        return None;
    }
    Some(match (metric.name(), min.number(), max.number()) {
        (_, Some(min), Some(max)) if min > max => (NeverPasses, "has a `min` above its `max`", "swap them"),
        (Metric::SUCCESS_RATE, Some(min), _) if min > 100.0 => (NeverPasses, "must be above 100%", PERCENT),
        (Metric::SUCCESS_RATE, _, Some(max)) if max < 100.0 => {
            (SeldomPasses, "fails when all requests succeed", PERCENT)
        }
        (Metric::SUCCESS_RATE, Some(min), _) if min <= 1.0 => {
            (SeldomFails, "needs only 1% of requests to succeed", PERCENT)
        }
        (Metric::SUCCESS_RATE, None, _) => (SeldomFails, "has no minimum", PERCENT),
        (Metric::DURATION, _, Some(max)) if max < 1.0 => {
            (NeverPasses, "must be under one millisecond", MILLISECONDS)
        }
        (Metric::DURATION, _, None) if range.exists() => (SeldomFails, "has no maximum", MILLISECONDS),
        (Metric::DURATION, _, None) => {
            (NeverPasses, "has no threshold, which makes its maximum 0", MILLISECONDS)
        }
        (_, None, None) if range.exists() => (SeldomFails, "has a range with no bounds", BOUND),
        (_, None, None) => (SeldomPasses, "has no threshold, which makes its maximum 0", BOUND),
        _ => return None,
    })
}
