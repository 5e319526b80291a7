use std::collections::BTreeSet;

use super::prelude::*;
use crate::apply::field_set::item_steps;
use crate::apply::managers::Method;
use crate::schema::ListType;

pub(super) const RULE: Rule = Rule {
    id: "update/list-key",
    severity: Severity::Error,
    summary: "A list has duplicate or missing keys",
    why: "Server-side apply identifies environment variables, ports and similar items by a key. It refuses \
          a manifest that repeats a key. It refuses any apply to a list with an item that has no key.\n\n\
          Client-side apply allows duplicates, so this often appears when you switch tools.",
    bad: "
env:
  - {name: LEVEL, value: info}
  - {name: LEVEL, value: debug}
",
    good: "
env:
  - {name: LEVEL, value: debug}
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::even_if_forced(subject, cx) else { return };
    let prediction = &update.prediction;
    let is_server_side = match prediction.managers.method {
        Method::ServerSide => true,
        Method::Unknown => cx.settings.field_manager.is_some() && !prediction.managers.is_recorded(),
        Method::ClientSide | Method::Replace => false,
    };
    if is_server_side {
        repeated_keys(&update, cx);
        missing_keys(
            &update,
            cx,
            &prediction.old,
            "remove the item from the live object with `kubectl edit`",
        );
    }
    if is_server_side
        || (prediction.managers.method == Method::ClientSide && update.place("").schema.is_native())
    {
        missing_keys(&update, cx, &prediction.manifest, "give the item its key");
    }
}

fn missing_keys<'a>(update: &Update<'a>, cx: &mut Context<'a>, object: &Value, help: &str) {
    update.walk(object, &Value::Null, &mut |value, _, place| {
        if value.is_array() && item_steps(value.items(), place.schema).iter().any(|step| step == "k:{}") {
            let problem = format!("an item of `{}` has no key", place.name);
            update.refuse(cx, update.locate(&place.pointer), &problem, help);
        }
        true
    });
}

fn repeated_keys<'a>(update: &Update<'a>, cx: &mut Context<'a>) {
    update.walk(&update.prediction.manifest, &Value::Null, &mut |value, _, place| {
        if value.is_array() && place.schema.list_type() != ListType::Atomic {
            let steps = item_steps(value.items(), place.schema);
            let mut seen = BTreeSet::new();
            if let Some(index) = steps.iter().position(|step| !seen.insert(step)) {
                let item = place.item(value, index, &steps[index]);
                let problem = format!("`{}` repeats an earlier item", item.name);
                update.refuse(cx, update.subject.root(), &problem, "keep one of the two").path(item.pointer);
            }
        }
        true
    });
}
