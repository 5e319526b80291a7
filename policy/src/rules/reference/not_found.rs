use crate::references::Needs;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "reference/not-found",
    severity: Severity::Note,
    summary: "A referenced object was not given",
    why: "The rules that read that object could not run. If it is missing from the cluster too, the \
          release cannot start. `--require-references` makes this an error.",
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
    for need in Needs::of(subject).iter() {
        let target = need.target;
        let (Some(field), Some(name)) = (need.required_by, target.name) else { continue };
        if cx.find(target.kind, target.namespace, name).is_some() {
            continue;
        }
        let place = target.namespace.0.map(|namespace| format!(" in namespace `{namespace}`"));
        cx.report(
            field,
            format!("{} `{name}`{} was not found, so it was not checked", target.kind.name, place.unwrap_or_default()),
            "check the name, or include the object: add its file, or use `--live` or `--cluster`",
        );
    }
}
