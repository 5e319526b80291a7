use super::self_heal::{Healer, ROLLOUTS_CONTROLLER};
use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "conflict/self-heal-replicas",
    severity: Severity::Warning,
    summary: "Argo CD puts back a `replicas` that another controller sets",
    why: "Self-heal undoes every change by an autoscaler, so pods are removed just when load needs them. It \
          also scales up a Deployment that Flagger, or a Rollout's `workloadRef.scaleDown`, has scaled to \
          zero. `ignoreDifferences` stops self-heal, but the sync of each release still resets the count \
          unless `RespectIgnoreDifferences=true` is set.",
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

/// Another controller that sets a workload's size.
struct Rival<'a> {
    /// The field by which it names the workload.
    claim: Node<'a>,
    field_manager: &'static str,
    outcome: &'static str,
}

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let field = subject.at("spec.replicas");
    // A live object has a count whether or not its manifest does.
    let Some(replicas) = field.int().filter(|_| !subject.is_live()) else { return };
    let Some(rival) = rival(subject, replicas, cx) else { return };
    let Some(healer) = Healer::of(subject, cx) else { return };
    let Some(reset) = healer.reset(&[field], rival.field_manager, &["RespectIgnoreDifferences"], cx) else {
        return;
    };
    let what = format!("set `replicas` back to {replicas} {}", rival.outcome);
    let remedy = "remove `replicas`, or ignore `/spec/replicas` in the Application's `ignoreDifferences` and set \
                  `RespectIgnoreDifferences=true`";
    reset.report(field, &what, remedy.to_owned(), cx).related(rival.claim, "this also sets it");
}

fn rival<'a>(workload: Object<'a>, replicas: i64, cx: &Context<'a>) -> Option<Rival<'a>> {
    let claim = |(kind, name): (Kind, Node<'a>)| {
        workload.is_named(kind, name.object().namespace(), name.text()?).then_some(name)
    };
    let by_flagger = || {
        let mut canaries = cx.related(Kind::FLAGGER_CANARY).into_iter();
        let claim = canaries.find_map(|canary| claim(FlaggerCanary(canary).workload()?))?;
        Some(Rival { claim, field_manager: "flagger", outcome: "whenever Flagger scales the target" })
    };
    let by_rollout = || {
        let mut rollouts = cx.related(Kind::ROLLOUT).into_iter().map(Rollout);
        let claim = rollouts.find_map(|rollout| claim(rollout.workload_ref()?).filter(|_| replicas != 0))?;
        let claim = super::workload_ref_runs_pods::scale_down(Rollout(claim.object()))?;
        Some(Rival {
            claim,
            field_manager: ROLLOUTS_CONTROLLER,
            outcome: "after the Rollout has scaled it down",
        })
    };
    let by_autoscaler = || {
        let mut scalers = cx.autoscalers_of(workload).into_iter();
        let claim = scalers.find(|scaler| scaler.fixed_size() != Some(replicas))?.target();
        Some(Rival { claim, field_manager: "kube-controller-manager", outcome: "however high the load is" })
    };
    by_flagger().or_else(by_rollout).or_else(by_autoscaler)
}
