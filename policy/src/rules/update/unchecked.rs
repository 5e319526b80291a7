use super::prelude::*;
use crate::apply::caveats::{AMBIGUOUS_MANAGER, NO_MANAGED_FIELDS, about_managers};

pub(super) const RULE: Rule = Rule {
    id: "update/unchecked",
    severity: Severity::Note,
    summary: "The fields that an apply would remove are not known",
    why: "The API server can refuse a removal like any other change. To predict removals, rollguard needs \
          the live object's `managedFields` and the name of the field manager.",
    bad: "
# kubectl get deployment checkout -o yaml
metadata: {name: checkout}
",
    good: "
# kubectl get deployment checkout -o yaml --show-managed-fields
metadata: {name: checkout, managedFields: [{manager: ci, operation: Apply}]}
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else {
        if cx.previous.is_some_and(|live| !Update::can_compare(subject, live)) {
            let message = "values are nested too deep to compare with the live object";
            cx.report(subject.at("metadata.name"), message, "try it with `kubectl apply --dry-run=server`");
        }
        return;
    };
    let Some(caveat) = about_managers(&update.prediction.managers, cx.settings.field_manager.is_some())
    else {
        return;
    };
    if [AMBIGUOUS_MANAGER, NO_MANAGED_FIELDS].contains(&caveat.code.as_str())
        && let Some((message, help)) = caveat.message.rsplit_once("; ")
    {
        cx.report(subject.at("metadata.name"), message, help);
    }
}
