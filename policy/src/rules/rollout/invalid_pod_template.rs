use super::pod_spec;
use crate::model::rollout::REJECTED;
use crate::rules::conformance::{self, report_missing, report_objection, unexplained};
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;
use crate::server::Objection;
use crate::server::pod::{self, Judge};

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-pod-template",
    severity: Severity::Error,
    summary: "The pod template is not valid",
    why: "The CRD does not validate the template. Argo Rollouts does, with Kubernetes' own rules for a \
          ReplicaSet: names, ports, probes, resources, variables, volumes and scheduling.\n\n\
          It leaves newer features off. So it also rejects a variable named `1ST`, and a `sleep` of zero \
          seconds.",
    bad: "
template:
  spec:
    restartPolicy: OnFailure
",
    good: "
template:
  spec:
    restartPolicy: Always
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let (spec, template) = (subject.spec(), subject.at("spec.template"));
    if Rollout(subject).workload_ref().is_some() {
        return check_lent(Rollout(subject), cx);
    }
    if !spec.is_map() {
        return;
    }
    if !template.exists() && !has_slip(spec, "template") && !has_slip(spec, "workloadRef") {
        let help = "add `template`, or name a Deployment in `workloadRef`";
        cx.report(template, format!("there is no pod template, {REJECTED}"), help);
    }
    if !template.is_map() {
        return;
    }
    let (in_server, in_controller) = (conformance::faults(cx), pod_spec::faults_in_controller(cx));
    let mut objections = unexplained(pod::objections(template, Judge::ArgoRollouts), &in_controller);
    objections.extend(in_controller.iter().filter_map(Objection::by_schema));
    report_missing(in_controller.iter(), &in_controller, REJECTED, cx);
    for objection in unexplained(objections, &in_server) {
        report_objection(objection, REJECTED, cx);
    }
}

/// Only what the API server lets pass in the workload. `object/invalid-value` has the rest.
fn check_lent<'a>(rollout: Rollout<'a>, cx: &mut Context<'a>) {
    let Some(template) = cx.pod_template(rollout) else { return };
    let refused =
        pod::objections(template, Judge::ApiServer).iter().map(|known| known.at.pointer()).into_set();
    for objection in pod::objections(template, Judge::ArgoRollouts) {
        if !refused.contains(&objection.at.pointer()) {
            report_objection(objection, REJECTED, cx);
        }
    }
}
