use super::runs;
use crate::model::analysis::TemplateRef;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "analysis/wrong-scope",
    severity: Severity::Warning,
    summary: "`clusterScope` points at the wrong kind of template",
    why: "`clusterScope` chooses between an AnalysisTemplate and a ClusterAnalysisTemplate. Argo Rollouts \
          never tries the other kind. If the cluster has no template of the chosen kind, the Rollout is \
          marked `InvalidSpec`.",
    bad: "
# success-rate is a ClusterAnalysisTemplate.
- templateName: success-rate
",
    good: "
- templateName: success-rate
  clusterScope: true
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT, Kind::ANALYSIS_TEMPLATE, Kind::CLUSTER_ANALYSIS_TEMPLATE],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let namespace = subject.namespace();
    for reference in TemplateRef::all(subject) {
        let Some(name) = reference.name().text() else { continue };
        let (kind, place) = reference.other_scope(namespace);
        // A template may wrap its namesake of the other scope.
        let Some(other) = cx.find(kind, place, name).filter(|other| other.number() != subject.number())
        else {
            continue;
        };
        if runs::template(reference, namespace, cx).is_none() && !has_slip(reference.0, "clusterScope") {
            let wanted = reference.scope(namespace).0.name;
            let help = if reference.is_cluster_scoped() {
                "remove `clusterScope`"
            } else {
                "add `clusterScope: true`"
            };
            cx.report(
                reference.name(),
                format!("Argo Rollouts looks for {wanted} `{name}`, so it will not find {other}"),
                help,
            )
            .related(other.root().get("kind"), "the other scope");
        }
    }
}
