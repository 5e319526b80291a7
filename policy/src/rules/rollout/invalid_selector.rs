use super::shared::check_selector;
use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-selector",
    severity: Severity::Error,
    summary: "The selector is missing, malformed or does not match the pod template",
    why: "The API server refuses this in a Deployment, but accepts it in a Rollout. Argo Rollouts then \
          marks the Rollout `InvalidSpec`, and starts no pods.",
    bad: "
selector:
  matchLabels: {app: checkout}
template:
  metadata:
    labels: {app: cart}
",
    good: "
selector:
  matchLabels: {app: checkout}
template:
  metadata:
    labels: {app: checkout}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let (rollout, spec, selector) = (Rollout(subject), subject.spec(), subject.at("spec.selector"));
    let is_empty = selector.is_map() && selector.fields().all(|(_, part)| part.is_empty());
    if is_empty && rollout.workload_ref().is_some() {
        let message = "the selector is empty, so the Rollout adopts every ReplicaSet that has no owner";
        cx.report(selector, message, "remove `selector` to use the workload's own")
            .severity(Severity::Warning);
        return;
    }
    if selector.exists() {
        let metadata = cx.pod_template(rollout).map(|template| template.get("metadata"));
        let labels =
            metadata.filter(|metadata| !has_slip(*metadata, "labels")).map(|metadata| metadata.get("labels"));
        return check_selector(cx, selector, labels, REJECTED);
    }
    // A Deployment or ReplicaSet lends its selector along with its template.
    let needs_own = rollout.workload_ref().is_none_or(|(kind, _)| kind == Kind::POD_TEMPLATE);
    if needs_own && spec.is_map() && !has_slip(spec, "selector") && !has_slip(spec, "workloadRef") {
        let help = "add `selector.matchLabels` with the labels of the pod template";
        cx.report(selector, format!("there is no selector, {REJECTED}"), help);
    }
}
