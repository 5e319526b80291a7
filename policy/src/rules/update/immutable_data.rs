use super::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "update/immutable-data",
    severity: Severity::Error,
    summary: "An immutable ConfigMap or Secret changes",
    why: "Once `immutable: true` is stored, the data and that flag cannot change. Labels and annotations \
          still can.",
    bad: "
# The live ConfigMap has immutable: true and level: info.
metadata: {name: checkout}
data: {level: debug}
",
    good: "
metadata: {name: checkout-v2}
data: {level: debug}
",
    subjects: &[Kind::CONFIG_MAP, Kind::SECRET],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    if update.old("/immutable") != true {
        return;
    }
    update.forbid_empty_map(cx, if subject.is(Kind::SECRET) { "/data" } else { "/binaryData" });
    for field in ["binaryData", "data", "immutable"] {
        update.forbid_other_changes(
            cx,
            &format!("/{field}"),
            &|_| {},
            &format!("`{field}` cannot change while the live object has `immutable: true`"),
            "create it under a new name, and point its users at that; or delete it, recreate it and \
             restart its users",
        );
    }
}
