use std::collections::BTreeSet;

use super::runs;
use crate::model::analysis::TemplateRef;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "analysis/template-cycle",
    severity: Severity::Error,
    summary: "An analysis template includes itself",
    why: "Argo Rollouts follows nested templates without checking for cycles. When a Rollout uses this \
          template, the controller overflows its stack and crashes. That stops every release that it \
          manages.",
    bad: "
metadata: {name: all-checks}
spec:
  templates: [{templateName: all-checks}]
",
    good: "
metadata: {name: all-checks}
spec:
  templates: [{templateName: success-rate}]
",
    subjects: &[Kind::ANALYSIS_TEMPLATE, Kind::CLUSTER_ANALYSIS_TEMPLATE],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let mut seen = BTreeSet::new();
    for first in TemplateRef::listed_in(subject.spec()) {
        let mut pending = vec![first];
        while let Some(reference) = pending.pop() {
            let Some(template) = runs::template(reference, subject.namespace(), cx) else { continue };
            if template.is_named(subject.kind(), subject.namespace(), subject.name()) {
                let report = cx.report(
                    first.name(),
                    format!("{subject} includes itself, so the controller crashes when a Rollout uses it"),
                    "remove one reference of the cycle",
                );
                if !reference.0.is(first.0) {
                    report.related(reference.name(), "refers back here");
                }
                return;
            }
            if seen.insert(template.number()) {
                pending.extend(TemplateRef::listed_in(template.spec()));
            }
        }
    }
}
