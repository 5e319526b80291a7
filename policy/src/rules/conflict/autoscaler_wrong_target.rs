use crate::model::autoscaler::Autoscaler;
use crate::model::rollout::API_VERSION;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/autoscaler-wrong-target",
    severity: Severity::Warning,
    summary: "An autoscaler that is meant for a Rollout points at something else",
    why: "The Rollout, which serves the traffic, keeps one size whatever the load. The autoscaler must name \
          the Rollout by `apiVersion`, `kind` and `name`. Pointed at the Deployment of a `workloadRef` it \
          does nothing while that has no pods, and otherwise starts pods that skip the release's steps.",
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
        cx.report(
            field,
            format!("no Rollout is found under this `apiVersion`, so {subject} will not be scaled"),
            &help,
        )
        .fix_by_setting(field, API_VERSION);
    }
    let lender = Rollout(subject).workload_ref().and_then(|(kind, field)| Some((kind, field.text()?, field)));
    // With a Deployment of the Rollout's name at hand, an autoscaler may well be meant for that.
    let was_converted = own.is_empty() && cx.find(Kind::DEPLOYMENT, namespace, name).is_none();
    for scaler in cx.autoscalers() {
        let scales = |kind, name| Autoscaler::scales(scaler, kind, namespace, name);
        if let Some((kind, lender, field)) = lender.filter(|(kind, lender, _)| scales(*kind, lender)) {
            let message = format!(
                "{} `{lender}` only lends its pod template, so this will not scale the pods of {subject}",
                kind.name
            );
            cx.report(scaler.target(), message, &help).related(field, "the Rollout runs the pods");
        } else if was_converted && scales(Kind::DEPLOYMENT, name) {
            let message =
                format!("`{name}` is a Rollout and this looks for a Deployment, so it will scale nothing");
            cx.report(scaler.target(), message, &help)
                .related(subject.at("kind"), "the workload of that name");
        }
    }
}
