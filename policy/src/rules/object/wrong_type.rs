use super::{faults_of_form, unreported};
use crate::rules::conformance::{REFUSED, report_wrong_type};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "object/wrong-type",
    severity: Severity::Error,
    summary: "An object of a release has a value of the wrong type",
    why: "The API server does not convert types, so it refuses the whole object. Look for quotes around a \
          number, missing quotes around a label such as `1.0`, or a missing or extra `- `.",
    bad: r#"
kind: Service
spec:
  ports: [{port: "80"}]
"#,
    good: "
kind: Service
spec:
  ports: [{port: 80}]
",
    subjects: &[],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for fault in unreported(&faults_of_form(cx), cx) {
        report_wrong_type(fault, REFUSED, cx);
    }
}
