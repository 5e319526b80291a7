use crate::model::analysis::{Count, Experiment, Metric};
use crate::model::duration::in_words;
use crate::rules::analysis::runs;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "experiment/duration-misfits-analysis",
    severity: Severity::Warning,
    summary: "An experiment ends before its analysis has a result",
    why: "When `duration` is over, the experiment's pods are scaled down. An ordinary analysis is stopped, \
          and counts as a success. An analysis that is `requiredForCompletion` continues, and measures \
          pods that are gone.",
    bad: "
# The metric has an initialDelay of 10m.
duration: 5m
",
    good: "
duration: 20m
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT],
    check,
};

const DEFAULT_SCALE_DOWN_DELAY: i64 = 30;

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for experiment in Experiment::all(subject) {
        let Some(duration @ 0..) = experiment.duration_seconds() else { continue };
        let lifetime = duration.saturating_add(
            experiment.0.get("scaleDownDelaySeconds").int().unwrap_or(DEFAULT_SCALE_DOWN_DELAY).max(0),
        );
        let is_held_open = experiment.required_analyses().next().is_some();
        for call in experiment.analyses() {
            let run = runs::of(call, cx);
            let (arguments, is_required) =
                (&run.arguments(), call.node.get("requiredForCompletion").is_true());
            for (via, node) in run.merged("metrics") {
                let metric = Metric { node, arguments };
                let (needed, goal, effect) = match metric.count() {
                    Some(Count::Exactly(count)) if is_required => (
                        metric.seconds_until(count).filter(|needed| *needed > lifetime),
                        "finish",
                        "so it continues after the pods are gone",
                    ),
                    _ if is_held_open => continue,
                    _ => (
                        metric.seconds_until_failure().filter(|needed| *needed > duration),
                        "fail",
                        "so it is stopped first and passes",
                    ),
                };
                let Some(needed) = needed.map(|needed| in_words(needed.unsigned_abs())) else { continue };
                cx.report(
                    via,
                    format!(
                        "metric `{}` needs {needed} to {goal} and the experiment lasts {}, {effect}",
                        metric.name(),
                        experiment.duration()
                    ),
                    "lengthen `duration`; or remove it, and set `requiredForCompletion` on an analysis",
                )
                .related(experiment.duration(), "the pods run this long")
                .related(node.get("name"), format!("needs {needed}"));
            }
        }
    }
}
