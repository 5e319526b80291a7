use crate::rules::conformance::{self, REFUSED_OR_DROPPED, report_unknown};
use crate::rules::prelude::*;
use crate::schema::argo;

pub(super) const RULE: Rule = Rule {
    id: "rollout/unknown-field",
    severity: Severity::Error,
    summary: "A field is misspelt, misplaced or unknown",
    why: "`kubectl apply` refuses the object. Helm and other clients do not ask for strict validation. \
          With them the API server drops the field, and the release runs without it.\n\n\
          Only a clear misspelling is an error, because a newer Argo Rollouts may have any other field. If \
          the input has the CRD, every field that it lacks is an error.",
    bad: "
steps:
  - setWieght: 20
",
    good: "
steps:
  - setWeight: 20
",
    subjects: argo::KINDS,
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    let otherwise =
        (cx.knows_every_field(), "remove it, or set `--argo-version` if a newer Argo Rollouts has it");
    report_unknown(&conformance::faults(cx), REFUSED_OR_DROPPED, otherwise, cx);
}
