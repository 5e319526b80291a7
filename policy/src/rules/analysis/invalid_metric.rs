use super::faults::{self, ERRORS, Faults};
use super::runs;
use crate::model::analysis::Metric;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::repeats;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "analysis/invalid-metric",
    severity: Severity::Error,
    summary: "A metric's name, schedule or limits are invalid",
    why: "The API server accepts these mistakes, and so does the Rollout's validation. They show only when \
          the AnalysisRun starts, in the middle of a release. The run ends in `Error`, and the release is \
          aborted.",
    bad: "
count: 5
",
    good: "
count: 5
interval: 1m
",
    subjects: super::KINDS,
    check,
};

/// Each count and limit, with its least valid value.
const NUMBERS: [(&str, i64); 5] = [
    ("count", i64::MIN),
    ("failureLimit", -1),
    ("inconclusiveLimit", 0),
    ("consecutiveErrorLimit", 0),
    ("consecutiveSuccessLimit", 0),
];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    faults::report(subject, cx, |metric, faults, cx| {
        faults.require_duration(metric, "interval");
        faults.require_duration(metric, "initialDelay");
        check_each_number(metric, faults);
        check_limits(metric, faults, cx);
    });
    let metrics = subject.at("spec.metrics");
    for (first, again) in repeats(metrics.items().map(|metric| metric.get("name"))) {
        cx.report(
            again,
            format!("two metrics are named `{again}`, so the analysis cannot start"),
            "rename one",
        )
        .related(first, "the first");
    }
    // A template may have only arguments, so long as another beside it has metrics.
    if subject.is(Kind::ANALYSIS_RUN) && metrics.is_list() && metrics.is_empty() {
        cx.report(metrics, "there are no metrics, so the run ends in an error", "add a metric");
    }
    for run in runs::all(subject, cx).iter().filter(|run| run.complete && run.merged("metrics").is_empty()) {
        if let Some((via, template)) = run.templates.first() {
            cx.report(*via, format!("the analysis has no metrics, {ERRORS}"), "add a metric to the template")
                .related(template.at("spec.metrics"), "none here");
        }
    }
}

fn check_each_number<'a>(metric: Metric<'a, '_>, faults: &mut Faults<'a>) {
    for (key, least) in NUMBERS {
        let (field, name) = (metric.node.get(key), metric.name());
        if let Some(number) = metric.number(key).filter(|number| *number < least) {
            faults.add(field, format!("`{key}` of metric `{name}` is {number}, {ERRORS}"), "use 0 or more");
        } else if metric.text(key).is_some_and(|text| !text.is_empty() && text.parse::<i32>().is_err()) {
            let message = format!("`{key}` of metric `{name}` is not a whole number, so it is read as 0");
            faults.add(field, message, "write a number of measurements").lower_to_warning();
        }
    }
}

fn check_limits<'a>(metric: Metric<'a, '_>, faults: &mut Faults<'a>, cx: &Context) {
    let mut add = |key, fault: String, help: String| {
        faults.add(metric.node.get(key), format!("metric `{}` {fault}, {ERRORS}", metric.name()), help);
    };
    let (failures, successes) = (metric.number("failureLimit"), metric.number("consecutiveSuccessLimit"));
    if failures == Some(-1) && cx.argo_lacks(Behaviour::FailureLimitOff) {
        add(
            "failureLimit",
            format!(
                "turns `failureLimit` off, which needs Argo Rollouts {}",
                Behaviour::FailureLimitOff.since()
            ),
            "use 0 or more".into(),
        );
    } else if failures == Some(-1) && successes == Some(0) {
        let help = "set `consecutiveSuccessLimit`, or a `failureLimit` of 0 or more";
        add("failureLimit", "has neither a failure limit nor a success limit".into(), help.into());
    }

    let Some(count @ 1..) = metric.number("count") else { return };
    if count > 1 && !metric.repeats() && !has_slip(metric.node, "interval") {
        add(
            "count",
            format!("has a `count` of {count} and no `interval`"),
            "add an `interval`, such as `1m`".into(),
        );
    }
    let [failures, successes] = [failures, successes].map(|limit| limit.unwrap_or(0).max(0));
    let (key, limits) = match (failures, successes) {
        (_, 0) => ("failureLimit", "`failureLimit`"),
        (0, _) => ("consecutiveSuccessLimit", "`consecutiveSuccessLimit`"),
        _ => ("consecutiveSuccessLimit", "`failureLimit` plus `consecutiveSuccessLimit`"),
    };
    let inconclusive = metric.number("inconclusiveLimit").unwrap_or(0);
    for (key, limits, needed) in
        [(key, limits, failures + successes), ("inconclusiveLimit", "`inconclusiveLimit`", inconclusive)]
    {
        if needed > count {
            add(
                key,
                format!("has a `count` of {count}, below the {needed} of {limits}"),
                format!("raise `count`, or lower {limits}"),
            );
        }
    }
}
