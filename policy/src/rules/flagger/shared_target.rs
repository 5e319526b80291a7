use crate::model::flagger::FlaggerCanary;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/shared-target",
    severity: Severity::Error,
    summary: "A Canary shares its target or Services with another Canary or a Rollout",
    why: "Each controller scales the workload and rewrites the routes as if it were alone. One scales the \
          canary to zero while the other sends it traffic. Or one promotes what the other has rolled back.",
    bad: "
# Another Canary targets the Deployment checkout.
targetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
",
    good: "
targetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout-admin}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    let Some((kind, target)) = canary.workload() else { return };
    let (Some(name), Some(namespace)) = (target.text(), subject.namespace().0) else { return };
    let is_beside = |other: &Object| other.namespace().0 == Some(namespace);
    let is_target = |(other_kind, other): &(Kind, Node)| *other_kind == kind && other.text() == Some(name);

    let canaries =
        cx.related(Kind::FLAGGER_CANARY).into_iter().filter(|other| other.name() != subject.name());
    for other in canaries.filter(is_beside).map(FlaggerCanary) {
        if let Some((_, theirs)) = other.workload().filter(is_target) {
            let message = format!("{} also releases `{name}`, so each will undo the other's work", other.0);
            cx.report(target, message, "keep one Canary for each workload")
                .related(theirs, "the other Canary");
        } else if other.apex_name().text() == canary.apex_name().text() {
            let apex = canary.apex_name();
            let message = format!(
                "{} also creates Service `{apex}`, so its traffic will flip between two workloads",
                other.0
            );
            cx.report(apex, message, "give each its own `service.name`")
                .related(other.apex_name(), "the other Canary");
        }
    }
    for rollout in cx.related(Kind::ROLLOUT).into_iter().filter(is_beside) {
        if let Some((_, theirs)) = Rollout(rollout).workload_ref().filter(is_target) {
            let message = format!("{rollout} also releases `{name}`, so each change will be released twice");
            cx.report(target, message, "release it with Flagger or with Argo Rollouts")
                .related(theirs, "the Rollout");
        }
    }
}
