use super::faults::{self, Faults};
use super::runs;
use crate::model::analysis::condition::Condition;
use crate::model::analysis::{Count, Metric, pattern};
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "analysis/cannot-fail",
    severity: Severity::Warning,
    summary: "An analysis passes whatever it measures",
    why: "A bad version is promoted while the analysis shows green. There are three causes:\n\n\
          - `failureLimit` is as high as `count`. A metric fails only when its failures exceed the limit. \
          With no `count` and no `interval`, there is one measurement.\n\
          - A query has no condition, so it always succeeds.\n\
          - Every metric is in `dryRun`, so none counts.",
    bad: "
count: 3
failureLimit: 3
",
    good: "
count: 3
failureLimit: 1
",
    subjects: super::KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    faults::report(subject, cx, |metric, faults, _| {
        check_limits(metric, faults);
        check_conditions(metric, faults);
    });
    for run in runs::all(subject, cx).iter().filter(|run| run.complete) {
        let (patterns, metrics) = (run.metric_patterns("dryRun"), run.merged("metrics"));
        let covers = |pattern: &Node, metric: Node| {
            pattern
                .str()
                .zip(metric.get("name").str())
                .and_then(|(pattern, name)| pattern::matches(pattern, name))
                == Some(true)
        };
        if let (Some(first), Some((via, _))) = (patterns.first(), metrics.first())
            && metrics.iter().all(|(_, metric)| patterns.iter().any(|pattern| covers(pattern, *metric)))
        {
            cx.report(
                *via,
                "every metric of this analysis is a dry run, so it cannot fail",
                "remove the metrics that you trust from `dryRun`",
            )
            .related(*first, "results are recorded and not counted");
        }
    }
}

fn check_limits<'a>(metric: Metric<'a, '_>, faults: &mut Faults<'a>) {
    // With `consecutiveSuccessLimit`, a metric passes only on a run of successes.
    let (Some(Count::Exactly(count)), Some(0)) = (metric.count(), metric.number("consecutiveSuccessLimit"))
    else {
        return;
    };
    let has_both_conditions =
        ["successCondition", "failureCondition"].iter().all(|key| metric.node.get(key).text().is_some());
    let limits =
        [("failureLimit", "fails", true), ("inconclusiveLimit", "is inconclusive", has_both_conditions)];
    for (key, outcome, _) in limits.into_iter().filter(|(.., can_happen)| *can_happen) {
        // A limit above a stated `count` is invalid, which another rule reports.
        let is_valid = |limit| limit == count || metric.number("count") == Some(0);
        if let Some(limit) = metric.number(key).filter(|limit| *limit >= count && is_valid(*limit)) {
            let (name, taken) = (metric.name(), counted(count, "measurement"));
            faults.add(
                metric.node.get(key),
                format!("metric `{name}` takes {taken} and `{key}` allows {limit}, so it passes even if every one {outcome}"),
                format!("keep `{key}` below {count}, or take more measurements with `count` and `interval`"),
            );
        }
    }
}

fn check_conditions<'a>(metric: Metric<'a, '_>, faults: &mut Faults<'a>) {
    let (Some(success), Some(failure)) = (metric.text("successCondition"), metric.text("failureCondition"))
    else {
        return;
    };
    let (Ok(success), Ok(failure)) = (Condition::parse(&success), Condition::parse(&failure)) else { return };
    let always_succeeds = success.is_empty() || success.constant() == Some(true);
    let never_fails = failure.is_empty() || failure.constant() == Some(false);
    let is_misspelt = ["successCondition", "failureCondition"].iter().any(|key| has_slip(metric.node, key));
    if metric.is_query() && always_succeeds && never_fails && !is_misspelt {
        faults.add(
            metric.node.get("successCondition"),
            format!("metric `{}` has no condition on `result`, so any value passes", metric.name()),
            "write a `successCondition` or a `failureCondition` that tests `result`",
        );
    }
}
