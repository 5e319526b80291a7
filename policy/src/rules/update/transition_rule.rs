use super::immutable_selector::SELECTOR;
use super::prelude::*;
use crate::apply::field_set::item_steps;
use crate::schema::cel::Evaluator;
use crate::schema::{ListType, Schema};

pub(super) const RULE: Rule = Rule {
    id: "update/transition-rule",
    severity: Severity::Error,
    summary: "A change breaks a rule of the CRD, such as `self == oldSelf`",
    why: "A CRD can compare a field with its old value in `x-kubernetes-validations`. Such a rule runs \
          only if both the old and the new object have the field.\n\n\
          A rule that rollguard cannot evaluate is a note. Examples use `matches`, `duration` or \
          `quantity`.",
    bad: "
# The CRD has self == oldSelf on currency, and the live object has EUR.
currency: USD
",
    good: "
currency: EUR
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let mut evaluator = Evaluator::new();
    update.walk(&update.prediction.new, &update.prediction.old, &mut |new, old, place| {
        let has_own_rule = subject.is(Kind::ROLLOUT) && place.pointer == SELECTOR;
        if new == old || new.is_null() || old.is_null() || place.schema.is_native() || has_own_rule {
            return false;
        }
        let name = if place.name.is_empty() { "the object".to_owned() } else { format!("`{}`", place.name) };
        let mut sorted = None;
        for (rule, message) in place.schema.transition_rules() {
            // A prediction has no status for a rule at the root to read.
            let is_decidable = !place.name.is_empty() || !rule.contains("status");
            let [new, old] =
                sorted.get_or_insert_with(|| [new, old].map(|value| unordered(value, place.schema)));
            match evaluator.holds(rule, new, old).filter(|_| is_decidable) {
                Some(true) => {}
                Some(false) => {
                    let problem = format!("the change to {name} breaks its CRD's rule `{}`", rule.trim());
                    let help = "restore the live value, or delete and recreate the object";
                    update
                        .refuse(cx, update.locate(&place.pointer), &problem, help)
                        .label(message.unwrap_or_default());
                }
                None => {
                    let message = format!(
                        "the change to {name} was not checked against its CRD's rule `{}`",
                        rule.trim()
                    );
                    cx.report(
                        update.locate(&place.pointer),
                        message,
                        "try it with `kubectl apply --dry-run=server`",
                    )
                    .severity(Severity::Note);
                }
            }
        }
        true
    });
}

/// `value` with its sets and keyed lists sorted, since CEL compares those without regard to order.
fn unordered(value: &Value, schema: Schema) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().map(|(key, field)| (key.as_str(), unordered(field, schema.field(key)))).into_object()
        }
        Value::Array(items) => {
            let mut keyed: Vec<_> = item_steps(items, schema).into_iter().zip(0..).collect();
            if schema.list_type() != ListType::Atomic {
                keyed.sort_unstable();
            }
            keyed
                .into_iter()
                .map(|(_, index): (String, usize)| unordered(&items[index], schema.item()))
                .collect()
        }
        _ => value.clone(),
    }
}
