use super::pod_spec;
use crate::rules::conformance::{report_unknown, report_wrong_type};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/dropped-value",
    severity: Severity::Error,
    summary: "Argo Rollouts silently drops an invalid value of the pod template",
    why: "The CRD accepts anything under `volumes`, `requests` and `limits`, so the apply succeeds. Argo \
          Rollouts drops what it cannot decode, and reports the Rollout as healthy.\n\n\
          With `cpu: 50mm`, the pods have no resources at all. A volume with a misspelt type becomes an \
          `emptyDir`.",
    bad: "
resources:
  requests: {cpu: 50mm}
",
    good: "
resources:
  requests: {cpu: 50m}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const EFFECT: &str = "so the controller silently drops it";

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    let faults = pod_spec::faults_in_controller(cx);
    report_unknown(&faults, EFFECT, (false, "remove it, unless your Argo Rollouts is newer and has it"), cx);
    faults.iter().for_each(|fault| report_wrong_type(fault, EFFECT, cx));
}
