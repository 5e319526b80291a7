use crate::model::selector::{is_label_key, is_label_value};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-label",
    severity: Severity::Error,
    summary: "A pod label is not valid",
    why: "The CRD accepts any string, so the apply succeeds. Argo Rollouts then marks the Rollout \
          `InvalidSpec`, or cannot put the label on the ReplicaSet. The usual causes are a `+` in a \
          version, and a `/` in a branch name.",
    bad: "
labels:
  version: 1.8.2+4f1c
",
    good: "
labels:
  version: 1.8.2_4f1c
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let maps =
        std::iter::once(subject.at("spec.template.metadata.labels")).chain(Rollout(subject).role_labels());
    for (key, label) in maps.flat_map(Node::fields) {
        let fault = match label.rendered() {
            _ if !is_label_key(key) && !key.contains("${") => format!("`{key}` is not a valid label key"),
            Some(value) if !is_label_value(value) => format!("`{value}` is not a valid label value"),
            _ => continue,
        };
        cx.report(
            label,
            format!("{fault}, so no pods can be created"),
            "use at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
        );
    }
}
