use super::view::View;
use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "istio/subset-not-found",
    severity: Severity::Error,
    summary: "The DestinationRule lacks the Rollout's stable or canary subset",
    why: "Argo Rollouts labels the subsets that exist. It does not add a missing one, or report it. The \
          steps continue while that side's requests get 503.",
    bad: "
kind: DestinationRule
spec:
  subsets: [{name: stable}]
",
    good: "
kind: DestinationRule
spec:
  subsets: [{name: stable}, {name: canary}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of(subject, cx) else { return };
    let Some((rule, sides)) = view.destination_rule.zip(view.istio.subsets) else { return };
    let list = rule.at("spec.subsets");
    let defined = list.items().filter_map(|subset| subset.get("name").text());
    for (side, field) in sides.named() {
        let name = field.text().unwrap_or_default();
        if !defined.clone().any(|defined| defined == name) {
            let unclaimed = defined.clone().filter(|defined| sides.role_of(Some(defined)).is_none());
            let help = match closest(name, unclaimed) {
                Some(near) => format!("is its subset `{near}` meant to be `{name}`?"),
                None => format!("add `- name: {name}` to its subsets; Argo Rollouts adds the labels"),
            };
            cx.report(
                field,
                format!("{rule} has no subset `{name}`, so the {side} share of requests will fail"),
                help,
            )
            .related(list, "its subsets");
        }
    }
}
