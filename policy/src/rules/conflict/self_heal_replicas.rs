use super::rival::Rival;
use super::synced::Synced;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/self-heal-replicas",
    severity: Severity::Warning,
    summary: "Argo CD reverts a `replicas` that another controller sets",
    why: "Self-heal undoes every change by an autoscaler, so pods are removed just when you need them. It \
          also scales up a Deployment that Flagger or `workloadRef.scaleDown` has scaled to zero.\n\n\
          The best fix is to leave `replicas` out of Git. `ignoreDifferences` stops self-heal, but each \
          sync still resets the count unless you set `RespectIgnoreDifferences=true`. That option also \
          freezes every list of routes in which a weight is ignored.",
    bad: "
# An autoscaler scales this, and its Application has selfHeal: true.
spec:
  replicas: 10
  selector: {matchLabels: {app: checkout}}
",
    good: "
spec:
  selector: {matchLabels: {app: checkout}}
",
    subjects: &[Kind::ROLLOUT, Kind::DEPLOYMENT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let field = subject.at("spec.replicas");
    // A live object has a count whether or not its manifest does.
    let Some(replicas) = field.int().filter(|_| !subject.is_live()) else { return };
    let Some(rival) = Rival::of(subject, replicas, cx) else { return };
    let Some(synced) = Synced::of(subject, cx).filter(|synced| synced.application.self_heal().is_some())
    else {
        return;
    };
    let Some(reset) = synced.reset_in_workload(&[field], rival.field_manager) else { return };
    let what = format!("set `replicas` back to {replicas} {}", rival.outcome);
    let remedy = format!(
        "remove `replicas`{}; or add `/spec/replicas` to the Application's `ignoreDifferences`, and \
         set `RespectIgnoreDifferences=true`",
        if synced.options.replace().is_some() { " and `Replace=true`" } else { "" }
    );
    reset
        .report(field, &what, "RespectIgnoreDifferences", &remedy, cx)
        .related(rival.claim, "this also sets it");
}
