use crate::model::analysis::{Count, Experiment, Metric};
use crate::rules::analysis::runs;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "experiment/never-ends",
    severity: Severity::Error,
    summary: "An experiment has nothing to end it",
    why: "An experiment succeeds when its `duration` is over, or when every `requiredForCompletion` \
          analysis has succeeded. With neither, the release waits until someone promotes it, and no \
          deadline applies. A required analysis that never ends blocks it even after `duration`.",
    bad: "
- experiment:
    templates: [{name: candidate, specRef: canary}]
",
    good: "
- experiment:
    duration: 10m
    templates: [{name: candidate, specRef: canary}]
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for experiment in Experiment::all(subject) {
        let has_duration = experiment.duration().exists() && experiment.duration().str() != Some("")
            || has_slip(experiment.0, "duration");
        // On its own, an Experiment with no end is a documented way to run pods until told to stop.
        if experiment.is_step() && !has_duration && experiment.required_analyses().next().is_none() {
            cx.report(
                experiment.0,
                "the experiment has no `duration` and no required analysis, so the release waits here \
                 until someone promotes it",
                "set `duration`, or `requiredForCompletion: true` on an analysis",
            )
            .severity(Severity::Warning);
        }
        for call in experiment.required_analyses() {
            let run = runs::of(call, cx);
            let arguments = &run.arguments();
            for (via, node) in run.merged("metrics") {
                let metric = Metric { node, arguments };
                if metric.count() == Some(Count::Endless)
                    && metric.number("consecutiveSuccessLimit") == Some(0)
                {
                    cx.report(
                        via,
                        format!(
                            "required metric `{}` never ends, so the experiment cannot succeed",
                            metric.name()
                        ),
                        "give the metric a `count`, or use `duration` instead of `requiredForCompletion`",
                    )
                    .related(node.get("interval"), "repeats with no `count`");
                }
            }
        }
    }
}
