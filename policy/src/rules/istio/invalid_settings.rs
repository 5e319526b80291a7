use super::view::View;
use crate::routers::Router;
use crate::rules::prelude::*;
use crate::rules::routing::shared::{require_name, require_one_form};

pub(super) const RULE: Rule = Rule {
    id: "istio/invalid-settings",
    severity: Severity::Error,
    summary: "`trafficRouting.istio` is incomplete or contradicts itself",
    why: "It needs exactly one of `virtualService` and `virtualServices`, and a `destinationRule` needs a name \
          and two different subsets, and must be in the Rollout's namespace. \
          In a VirtualService's name, what follows a dot is read as its namespace, \
          so one whose own name has a dot is never found.",
    bad: "
istio:
  virtualService: {name: checkout}
  virtualServices: [{name: checkout-edge}]
",
    good: "
istio:
  virtualServices: [{name: checkout}, {name: checkout-edge}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of(subject, cx) else { return };
    let istio = &view.istio;
    let settings = istio.settings;
    require_one_form(settings, "virtualService", "virtualServices", cx);
    for entry in
        settings.get("virtualService").present().into_iter().chain(settings.get("virtualServices").items())
    {
        require_name(entry.get("name"), "the VirtualService", cx);
    }
    for named in istio.objects() {
        if cx.settings.argo.is_some()
            && cx.given.find_named(named).is_none()
            && let Some(dotted) = cx.named_by(named.kind, named.field)
        {
            let namespace = named.namespace.0.unwrap_or_default();
            cx.report(
                named.field,
                format!(
                    "this is read as `{}` in namespace `{namespace}`, so the Rollout will be rejected",
                    named.name
                ),
                "give the VirtualService a name without dots",
            )
            .related(dotted.at("metadata.name"), "will not be found");
        }
    }
    let Some(subsets) = istio.subsets else { return };
    if let Some(rule) = istio.destination_rule().filter(|rule| cx.given.find_named(*rule).is_none())
        && let Some(stray) = cx.find(rule.kind, Namespace::ANY, rule.name)
    {
        cx.report(
            rule.field,
            format!("{stray} is in another namespace, and the controller looks only in the Rollout's"),
            "move it to the Rollout's namespace; only a VirtualService may be elsewhere",
        )
        .related(stray.at("metadata.namespace"), "not the Rollout's")
        .severity(Severity::Warning);
    }
    require_name(settings.at("destinationRule.name"), "the DestinationRule", cx);
    require_name(subsets.stable, "the stable subset", cx);
    require_name(subsets.canary, "the canary subset", cx);
    if subsets.named().count() == 2 && !subsets.are_distinct() {
        cx.report(
            subsets.canary,
            format!(
                "`{}` is both the stable and the canary subset, so the new version will get every request",
                subsets.canary
            ),
            "give each side a subset of its own",
        )
        .related(subsets.stable, "the same name");
    }
}
