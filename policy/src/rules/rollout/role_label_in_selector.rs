use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/role-label-in-selector",
    severity: Severity::Error,
    summary: "Stable, canary, active or preview metadata overwrites a label of the selector",
    why: "Argo Rollouts writes these labels into the ReplicaSet's pod template. If one no longer matches \
          the selector, the API server refuses the ReplicaSet, and the release stops.",
    bad: "
selector:
  matchLabels: {app: checkout}
strategy:
  canary:
    canaryMetadata:
      labels: {app: checkout-canary}
",
    good: "
selector:
  matchLabels: {app: checkout}
strategy:
  canary:
    canaryMetadata:
      labels: {role: canary}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let selected = subject.at("spec.selector.matchLabels");
    for (key, label) in Rollout(subject).role_labels().flat_map(Node::fields) {
        if let Some(wanted) =
            selected.find(key).filter(|wanted| label.exists() && wanted.str() != label.str())
        {
            cx.report(
                label,
                format!("`{key}: {label}` does not match the selector, so the ReplicaSet is refused"),
                "use a label that is not in the selector, such as `role`",
            )
            .related(wanted, format!("selects `{wanted}`"));
        }
    }
}
