use crate::rules::conformance::{self, REFUSED, report_wrong_type};
use crate::rules::prelude::*;
use crate::schema::argo;

pub(super) const RULE: Rule = Rule {
    id: "rollout/wrong-type",
    severity: Severity::Error,
    summary: "A value has the wrong type",
    why: "The API server does not convert types, so it refuses the whole object. Look for quotes around a \
          number, or missing quotes around a string that YAML reads as a number or a boolean.",
    bad: r#"
- setWeight: "20"
"#,
    good: "
- setWeight: 20
",
    subjects: argo::KINDS,
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    conformance::faults(cx).iter().for_each(|fault| report_wrong_type(fault, REFUSED, cx));
}
