use super::target_of;
use crate::model::flagger::{self, FlaggerCanary, SELECTOR_LABELS};
use crate::rules::prelude::*;
use crate::settings::Product;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "flagger/unsupported-selector",
    severity: Severity::Warning,
    summary: "The target has no unique selector label that Flagger can use",
    why: "Flagger uses one label of `matchLabels`: the first of `app`, `name` and \
          `app.kubernetes.io/name`. With none of them the Canary never initialises, and changes roll out \
          with no analysis. If another workload has the same value, its pods get the canary's traffic.\n\n\
          Turn this rule off if Flagger runs with other `-selector-labels`. With `--cluster`, rollguard \
          reads that flag itself.",
    bad: "
selector:
  matchLabels: {service: checkout}
",
    good: "
selector:
  matchLabels: {app: checkout}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(target) = target_of(FlaggerCanary(subject), cx) else { return };
    let mut installed = cx.settings.installations_of(Product::Flagger);
    if installed
        .any(|flagger| !flagger.selector_labels.is_empty() && flagger.selector_labels != SELECTOR_LABELS)
    {
        return;
    }
    let (at, selector) = (subject.at("spec.targetRef.name"), target.at("spec.selector"));
    let Some((key, value)) = flagger::selector_label(target) else {
        if selector.exists() {
            cx.report(
                at,
                format!("{target} has no selector label that Flagger knows, so it will be released with no analysis"),
                format!(
                    "select its pods by one of {}, or start Flagger with `-selector-labels`",
                    quoted_list(SELECTOR_LABELS)
                ),
            )
            .related(selector, "its selector");
        }
        return;
    };
    let Some(namespace) = subject.namespace().0 else { return };
    for other in cx.related(Kind::DEPLOYMENT) {
        let label = other.at("spec.template.metadata.labels").get(key);
        if other.name() != target.name()
            && other.namespace().0 == Some(namespace)
            && label.text() == value.text()
        {
            cx.report(
                at,
                format!(
                    "Flagger selects pods only by `{key}: {value}`, so the canary's traffic will also go \
                     to {other}"
                ),
                format!("give each workload its own value of `{key}`"),
            )
            .related(label, "the same label");
        }
    }
}
