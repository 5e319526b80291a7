use crate::model::rollout::API_VERSION;
use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "rollout/unknown-kind",
    severity: Severity::Error,
    summary: "An Argo Rollouts object has the wrong `kind` or `apiVersion`",
    why: "The API server serves no such kind and refuses the object. A Deployment that was turned into \
          a Rollout by changing only its `kind` is the usual case.",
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

const GROUP: &str = Kind::ROLLOUT.group;
pub(super) const KINDS: [&str; 5] =
    ["Rollout", "Experiment", "AnalysisTemplate", "ClusterAnalysisTemplate", "AnalysisRun"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Kind { group, name } = subject.kind();
    let (key, meant) = if KINDS.contains(&name) {
        // Other projects have a Rollout or an Experiment of their own, in their own groups.
        let is_argos = ["", "apps", GROUP].contains(&group) || closest(group, [GROUP]).is_some();
        ("apiVersion", (is_argos && subject.api_version() != API_VERSION).then_some(API_VERSION))
    } else {
        ("kind", (group == GROUP).then(|| closest(name, KINDS)).flatten())
    };
    let Some(meant) = meant else { return };
    let field = subject.root().get(key);
    let message = format!("there is no `{name}` in `{}`, so the object is refused", subject.api_version());
    cx.report(field, message, format!("write `{key}: {meant}`")).fix_by_setting(field, meant);
}
