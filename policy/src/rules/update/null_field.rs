use super::prelude::*;
use crate::apply::managers::Method;

pub(super) const RULE: Rule = Rule {
    id: "update/null-field",
    severity: Severity::Error,
    summary: "A server-side apply leaves `null` in a custom resource",
    why: "Server-side apply keeps a `null` from the manifest. It also leaves `null` when it removes the \
          last entry of a map or list. A CRD refuses that, unless the field is nullable or has a default. \
          The usual cause is a template that prints a key with no value.",
    bad: "
# The last apply had trafficPolicy: {tls: {mode: SIMPLE}}.
host: checkout
trafficPolicy: {}
",
    good: "
host: checkout
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let prediction = &update.prediction;
    if prediction.managers.method != Method::ServerSide {
        return;
    }
    update.walk(&prediction.merged, &prediction.old, &mut |value, old, place| {
        let schema = place.schema;
        if value.is_null()
            && !schema.is_native()
            && schema.is_nullable() == Some(false)
            && schema.default().is_none()
        {
            let problem = format!("`{}` would be left as `null`, which its CRD does not allow", place.name);
            let help =
                "leave the field out of the manifest; if another manager owns it, remove it with a patch";
            update.refuse(cx, update.locate(&place.pointer), &problem, help);
        }
        value != old && !schema.is_native()
    });
}
