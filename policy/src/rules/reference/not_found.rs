use crate::references::Needs;
use crate::rules::kustomize;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "reference/not-found",
    severity: Severity::Note,
    summary: "A referenced object was not given",
    why: "The rules that read that object could not run. If it is missing from the cluster too, the \
          release cannot start. Differing objects of that name in files that are equally near also \
          count as not found. `--require-references` makes this an error.",
    bad: "
# No Service is called checkout-stable.
stableService: checkout-stable
",
    good: "
stableService: checkout-stable
---
kind: Service
metadata:
  name: checkout-stable
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let needs = Needs::of(subject);
    let required: Vec<_> =
        needs.iter().filter_map(|need| Some((need.required_by?, need.target, need.target.name?))).collect();
    let stranded = kustomize::stranded(subject, cx);
    // Needs in a row that one field requires are alternatives, such as a kind with two API groups.
    for alternatives in required.chunk_by(|(a, ..), (b, ..)| a.is(*b)) {
        if alternatives.iter().any(|(_, target, name)| cx.find(target.kind, target.namespace, name).is_some())
        {
            continue;
        }
        let (field, target, name) = alternatives[0];
        if stranded.iter().any(|(named, _)| named.field.is(field)) {
            continue;
        }
        let place = target.namespace.0.map(|namespace| format!(" in namespace `{namespace}`"));
        cx.report(
            field,
            format!(
                "{} `{name}`{} was not found, so it was not checked",
                target.kind.name,
                place.unwrap_or_default()
            ),
            "check the name, or include the object: add its file, or use `--live` or `--cluster`",
        );
    }
}
