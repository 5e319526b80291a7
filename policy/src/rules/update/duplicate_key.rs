use std::collections::BTreeSet;

use super::prelude::*;
use crate::apply::field_set::item_steps;
use crate::apply::managers::Method;
use crate::apply::schema::ListType;

pub(super) const RULE: Rule = Rule {
    id: "update/duplicate-key",
    severity: Severity::Error,
    summary: "Two items of a list have the same key in a server-side apply",
    why: "Server-side apply tells environment variables, ports and the like apart by a key, and refuses a \
          manifest that repeats one. Client-side apply lets this through, so it shows up when a tool is \
          switched over.",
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
    let Some(update) = Update::of(subject, cx) else { return };
    if update.prediction.managers.method != Method::ServerSide {
        return;
    }
    update.walk(&update.prediction.manifest, &Value::Null, &mut |value, _, place| {
        if value.is_array() && place.schema.list_type() != ListType::Atomic {
            let steps = item_steps(value.items(), place.schema);
            let mut seen = BTreeSet::new();
            if let Some(index) = steps.iter().position(|step| !seen.insert(step)) {
                let item = place.item(value, index, &steps[index]);
                let problem = format!("`{}` repeats an earlier item", item.name);
                update.refuse(cx, subject.root(), &problem, "keep one of the two").path(item.pointer);
            }
        }
        true
    });
}
