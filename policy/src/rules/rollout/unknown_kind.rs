use crate::model::rollout::API_VERSION;
use crate::rules::header::{Api, refusal};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/unknown-kind",
    severity: Severity::Error,
    summary: "An Argo Rollouts object has the wrong `kind` or `apiVersion`",
    why: "The API server has no such kind, and refuses the object. It usually happens when you turn a \
          Deployment into a Rollout and change only its `kind`.",
    bad: "
apiVersion: apps/v1
kind: Rollout
",
    good: "
apiVersion: argoproj.io/v1alpha1
kind: Rollout
",
    subjects: &[],
    check,
};

pub(super) const API: Api = Api {
    api_version: API_VERSION,
    group: Kind::ROLLOUT.group,
    stem: "argoproj",
    kinds: &["Rollout", "Experiment", "AnalysisTemplate", "ClusterAnalysisTemplate", "AnalysisRun"],
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for (field, meant) in API.mistakes(subject) {
        let help = format!("write `{}: {meant}`", field.key().unwrap_or_default());
        cx.report(field, refusal(subject), help).fix_by_setting(field, meant);
    }
}
