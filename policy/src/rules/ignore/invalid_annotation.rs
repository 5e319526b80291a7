use super::{ANNOTATION, entries};
use crate::rules::{self, prelude::*};
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "ignore/invalid-annotation",
    severity: Severity::Error,
    summary: "A `rollguard/ignore` annotation names no rule or gives no reason",
    why: "The annotation ignores nothing, although its author thinks that it does.",
    bad: "
annotations:
  rollguard/ignore: reference/notfound
",
    good: "
annotations:
  rollguard/ignore: \"reference/not-found: the platform team owns these Services\"
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let annotation = subject.annotation(ANNOTATION);
    let other_rules = cx.settings.other_rules;
    let known = || rules::all().map(|rule| rule.id).chain(other_rules.split_terminator(','));
    if annotation.exists() && annotation.str().is_none() {
        let help = "put the value in quotes, as `\"rule-id: reason\"`";
        cx.report(annotation, format!("`{ANNOTATION}` is not a string, so nothing is ignored"), help);
    }
    for (id, reason) in entries(subject) {
        if !known().any(|known| known == id) {
            let help = match closest(id, known()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "`rollguard rules` lists the ids".to_owned(),
            };
            cx.report(annotation, format!("there is no rule `{id}` to ignore"), help);
        } else if reason.is_empty() {
            let help = format!("write `{id}: ` followed by the reason");
            cx.report(annotation, format!("the annotation gives no reason, so `{id}` is not ignored"), help);
        }
    }
}
