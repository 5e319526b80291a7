use crate::model::analysis::Experiment;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::report_duration;

pub(super) const RULE: Rule = Rule {
    id: "experiment/invalid-duration",
    severity: Severity::Error,
    summary: "An experiment has a duration that the controller cannot read",
    why: "Nothing reports the mistake: the controller takes it that the time is never up, and the release \
          hangs. Unlike a pause, an experiment needs a unit, and there is none for days.",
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
            report_duration(cx, experiment.duration(), text, "so the experiment's time is never up");
        }
    }
}
