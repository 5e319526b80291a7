use crate::model::autoscaler::Autoscaler;
use crate::model::rollout::API_VERSION;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/autoscaler-wrong-target",
    severity: Severity::Warning,
    summary: "A Rollout's autoscaler targets something else",
    why: "The Rollout serves the traffic, but it stays the same size under any load. The autoscaler must \
          name the Rollout by `apiVersion`, `kind` and `name`.\n\n\
          Do not target the Deployment of a `workloadRef`. While that has no pods, the autoscaler does \
          nothing. Otherwise it starts pods that skip the release's steps.",
    bad: "
scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
",
    good: "
scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: checkout}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let (name, namespace) = (subject.name(), subject.namespace());
    let help =
        format!("set `scaleTargetRef` to `{{apiVersion: {API_VERSION}, kind: Rollout, name: {name}}}`");
    let own = cx.autoscalers_of(subject);
    for scaler in own.iter().filter(|scaler| scaler.target_kind() != Kind::ROLLOUT) {
        let field = scaler.target().get("apiVersion");
        cx.report(field, format!("this `apiVersion` has no Rollout, so {subject} will not be scaled"), &help)
            .fix_by_setting(field, API_VERSION);
    }
    let lender = Rollout(subject).workload_ref().and_then(|(kind, field)| Some((kind, field.text()?, field)));
    // With a Deployment of the Rollout's name at hand, an autoscaler may well be meant for that.
    let was_converted = own.is_empty() && cx.find(Kind::DEPLOYMENT, namespace, name).is_none();
    for scaler in cx.autoscalers() {
        let scales = |kind, name| Autoscaler::scales(scaler, kind, namespace, name);
        if let Some((kind, lender, field)) = lender.filter(|(kind, lender, _)| scales(*kind, lender)) {
            let message = format!(
                "{} `{lender}` only provides the pod template, so the pods of {subject} will not be \
                 scaled",
                kind.name
            );
            cx.report(scaler.target(), message, &help).related(field, "the Rollout runs the pods");
        } else if was_converted && scales(Kind::DEPLOYMENT, name) {
            let message =
                format!("`{name}` is a Rollout, not a Deployment, so this autoscaler will scale nothing");
            cx.report(scaler.target(), message, &help)
                .related(subject.at("kind"), "the workload of that name");
        }
    }
}
