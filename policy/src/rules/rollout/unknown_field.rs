use crate::rules::conformance::{self, REFUSED_OR_DROPPED, report_unknown};
use crate::rules::prelude::*;
use crate::schema::argo;

pub(super) const RULE: Rule = Rule {
    id: "rollout/unknown-field",
    severity: Severity::Error,
    summary: "A field is misspelt, in the wrong place or unknown",
    why: "`kubectl apply` refuses the object. Clients that do not ask for strict validation, such as Helm, \
          let the API server drop the field, and the release goes ahead without it. Only a plain \
          misspelling is an error, since any other field may belong to a newer Argo Rollouts. If you give \
          the CRD, every field that it lacks is an error.",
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
