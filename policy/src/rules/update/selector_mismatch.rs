use super::JOB;
use super::immutable_selector::SELECTOR;
use super::prelude::*;
use crate::model::{Document, selector};

pub(super) const RULE: Rule = Rule {
    id: "update/selector-mismatch",
    severity: Severity::Error,
    summary: "The pod template loses a label that the live selector needs",
    why: "A selector is immutable, and must match the pod template. So the labels that it names cannot \
          change either. That includes the labels that the API server added to a Job.",
    bad: "
# The live selector is {app: checkout}.
template: {metadata: {labels: {app: checkout-v2}}}
",
    good: "
template: {metadata: {labels: {app: checkout, version: v2}}}
",
    subjects: &[Kind::DAEMON_SET, Kind::DEPLOYMENT, JOB, Kind::REPLICA_SET, Kind::STATEFUL_SET],
    check,
};

const LABELS: &str = "/spec/template/metadata/labels";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    if update.old(SELECTOR) != update.next(SELECTOR) || update.old(LABELS) == update.next(LABELS) {
        return;
    }
    let json = format!(r#"{{"selector":{},"labels":{}}}"#, update.next(SELECTOR), update.next(LABELS));
    let Ok(parts) = Document::parse(&json) else { return };
    for unmet in selector::unmet_requirements(parts.object().at("selector"), parts.object().at("labels")) {
        let label = unmet.key().or(unmet.get("key").str()).unwrap_or_default();
        update.refuse(
            cx,
            update.locate(&format!("{LABELS}/{}", crate::model::escape_key(label))),
            &format!("the pod template would no longer match the selector on `{label}`"),
            "keep the live value of that label; use another label to tell releases apart",
        );
    }
}
