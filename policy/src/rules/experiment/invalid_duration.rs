use crate::model::analysis::Experiment;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::report_duration;

pub(super) const RULE: Rule = Rule {
    id: "experiment/invalid-duration",
    severity: Severity::Error,
    summary: "An experiment has an invalid duration",
    why: "Argo Rollouts reports no error. It acts as if the time is never up, and the release hangs. \
          Unlike a pause, an experiment needs a unit. There is no unit for days.",
    bad: "
duration: 1d
",
    good: "
duration: 24h
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for experiment in Experiment::all(subject).filter(|experiment| experiment.duration_seconds().is_none()) {
        if let Some(text) = experiment.duration().rendered().filter(|text| !text.is_empty()) {
            report_duration(cx, experiment.duration(), text, "so the experiment never ends");
        }
    }
}
