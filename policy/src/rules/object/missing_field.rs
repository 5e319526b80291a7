use super::{faults_of_form, unreported};
use crate::rules::conformance::{REFUSED, report_missing};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "object/missing-field",
    severity: Severity::Error,
    summary: "An object of a release lacks a required field",
    why: "The API server refuses the object. The release continues without it, or does not start.",
    bad: "
kind: Service
spec:
  ports: [{targetPort: 8080}]
",
    good: "
kind: Service
spec:
  ports: [{port: 80, targetPort: 8080}]
",
    subjects: &[],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    let faults = faults_of_form(cx);
    report_missing(unreported(&faults, cx), &faults, REFUSED, cx);
}
