use crate::rules::prelude::*;
use crate::wording::counted;

pub(super) const RULE: Rule = Rule {
    id: "conflict/workload-ref-runs-pods",
    severity: Severity::Warning,
    summary: "The Deployment in `workloadRef` also runs pods of its own",
    why: "You start a release by changing that Deployment, and it updates its own pods at once. They skip \
          the steps and the analysis, and an abort does not roll them back.\n\n\
          A Deployment with no `replicas` has one pod. `scaleDown: onsuccess` never takes effect in a \
          blue-green Rollout with a `postPromotionAnalysis`.",
    bad: "
# The Deployment has replicas: 3.
workloadRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
",
    good: "
workloadRef: {apiVersion: apps/v1, kind: Deployment, name: checkout, scaleDown: onsuccess}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some((Kind::DEPLOYMENT, field)) = Rollout(subject).workload_ref() else { return };
    let Some(deployment) = cx.named_by(Kind::DEPLOYMENT, field) else { return };
    let replicas = deployment.at("spec.replicas");
    let count = replicas.present().map_or(Some(1), Node::int).unwrap_or_default();
    let analysis = subject.at("spec.strategy.blueGreen.postPromotionAnalysis");
    let (help, cause, label) = match scale_down(Rollout(subject)) {
        _ if count <= 0 || deployment.at("spec.paused").is_true() => return,
        // Only the first revision's promotion scales it down, and that one skips the analysis.
        Some(mode) if mode.str() == Some("onsuccess") && analysis.exists() => {
            ("set `scaleDown: progressively`", analysis, "with this, `onsuccess` never takes effect")
        }
        Some(_) => return,
        None => (
            "set its `replicas` to 0 once the Rollout is serving; or set `workloadRef.scaleDown: \
             onsuccess`",
            replicas,
            "the Rollout does not scale this down",
        ),
    };
    cx.report(
        field,
        format!(
            "{deployment} keeps {} of its own, so each new version skips the steps there",
            counted(count, "pod")
        ),
        help,
    )
    .related(cause, label);
}

/// `workloadRef.scaleDown`, if it has the controller scale the Deployment to zero.
pub(super) fn scale_down(rollout: Rollout<'_>) -> Option<Node<'_>> {
    Some(rollout.0.at("spec.workloadRef.scaleDown"))
        .filter(|mode| matches!(mode.str(), Some("onsuccess" | "progressively")))
}
