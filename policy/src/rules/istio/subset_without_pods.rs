use super::view::View;
use crate::routers::{Host, Role};
use crate::rules::prelude::*;
use crate::rules::routing::shared::label_lacking;

pub(super) const RULE: Rule = Rule {
    id: "istio/subset-without-pods",
    severity: Severity::Error,
    summary: "The stable or canary subset will select none of the Rollout's pods",
    why: "A subset is the endpoints of its host that have all its labels. Requests to an empty subset get \
          503. A subset is empty if:\n\n\
          - it has a label that the pods lack, since Argo Rollouts only adds the pod template hash\n\
          - its host's Service selects other pods\n\
          - its host is the Rollout's `stableService` or `canaryService`, which selects only one side",
    bad: "
subsets:
  - name: stable
    labels: {app: checkout}
  - name: canary
    labels: {app: checkout, version: canary}
",
    good: "
subsets:
  - name: stable
    labels: {app: checkout}
  - name: canary
    labels: {app: checkout}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of(subject, cx) else { return };
    let Some((rule, sides)) = view.destination_rule.zip(view.istio.subsets) else { return };
    let (canary, host) = (view.istio.canary, rule.at("spec.host"));
    let service = Host::of(host).service().filter(|(_, namespace)| namespace.may_be(subject.namespace()));
    let pinned = service
        .and_then(|(name, _)| view.istio.services.named().find(|(_, field)| field.text() == Some(name)));
    if let Some((side, field)) = pinned {
        let other = if side == Role::Stable { Role::Canary } else { Role::Stable };
        cx.report(
            field,
            format!(
                "`{field}` will select only {side} pods, so its {other} subset will be empty during a release"
            ),
            "remove this field, or define the subsets on a Service that the Rollout does not name",
        )
        .related(host, "the subsets divide this Service");
    }

    let Some(template) = cx.pod_template(canary.rollout()) else { return };
    let labels = template.at("metadata.labels");
    let lacking = |wanted, side| label_lacking(wanted, side, canary, template);
    for subset in rule.at("spec.subsets").items() {
        if let Some(side) = sides.role_of(subset.get("name").text())
            && let Some(label) = lacking(subset.get("labels"), side)
        {
            cx.report(
                label,
                format!(
                    "the {side} pods have no label `{}: {label}`, so requests to this subset will fail",
                    label.key().unwrap_or_default()
                ),
                "remove the label; the pod template hash already separates the subsets",
            )
            .related(labels, "the pods' labels");
        }
    }
    if let Some(service) =
        service.filter(|_| pinned.is_none()).and_then(|(name, at)| cx.find(Kind::SERVICE, at, name))
        && let Some(label) = [Role::Stable, Role::Canary]
            .into_iter()
            .find_map(|side| lacking(service.at("spec.selector"), side))
    {
        cx.report(
            view.istio.settings.at("destinationRule.name"),
            format!(
                "{service} does not select both stable and canary pods, so requests to its subsets will fail"
            ),
            "make the Service select every pod of the Rollout",
        )
        .related(label, "not on every pod")
        .related(labels, "the pods' labels");
    }
}
