use crate::rules::conformance::{self, report_missing};
use crate::rules::prelude::*;
use crate::schema::argo;

pub(super) const RULE: Rule = Rule {
    id: "rollout/missing-field",
    severity: Severity::Error,
    summary: "A required field is missing",
    why: "The API server refuses the object. For the few fields that the CRD does not require, Argo \
          Rollouts refuses it.",
    bad: "
blueGreen:
  previewService: checkout-preview
",
    good: "
blueGreen:
  activeService: checkout
  previewService: checkout-preview
",
    subjects: argo::KINDS,
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let faults = conformance::faults(cx);
    if !faults.is_empty() {
        report_missing(faults.iter(), &faults, &format!("so the {} is rejected", subject.kind().name), cx);
    }
}
