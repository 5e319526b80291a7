use super::view::View;
use crate::model::rollout::POD_HASH_LABEL;
use crate::routers::Host;
use crate::routers::istio::Protocol;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/subset-pruned",
    severity: Severity::Error,
    summary: "Argo Rollouts will delete a third subset from the Rollout's DestinationRule",
    why: "Since 1.2, Argo Rollouts keeps only the subsets of stable, canary and running experiments. \
          `additionalSubsetNames` keeps a destination in the route, but not its subset. Requests to a \
          deleted subset get 503.\n\n\
          It is a warning if no route in the input uses the subset.",
    bad: "
kind: DestinationRule
metadata: {name: checkout}
spec:
  subsets: [{name: stable}, {name: canary}, {name: legacy}]
",
    good: "
kind: DestinationRule
metadata: {name: checkout}
spec:
  subsets: [{name: stable}, {name: canary}]
---
kind: DestinationRule
metadata: {name: checkout-legacy}
spec:
  subsets: [{name: legacy}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of_built_in(subject, cx).filter(|_| cx.argo_has(Behaviour::IstioPrunesSubsets))
    else {
        return;
    };
    let Some((rule, sides)) = view.destination_rule.zip(view.istio.subsets) else { return };
    let host = Host::first_label(rule.at("spec.host"));
    let services = cx.related(Kind::VIRTUAL_SERVICE);
    let lists =
        services.iter().flat_map(|service| Protocol::ALL.map(|protocol| service.spec().get(protocol.key())));
    let uses = lists
        .flat_map(Node::items)
        .flat_map(|route| {
            route.get("route").items().map(|item| item.get("destination")).chain([route.get("mirror")])
        })
        .filter(|destination| Host::first_label(destination.get("host")) == host)
        .filter_map(|destination| Some((destination.get("subset").text()?, destination.get("subset"))))
        .into_map();
    for subset in rule.at("spec.subsets").items() {
        let Some(name) = subset.get("name").text() else { continue };
        let is_experiment = rule.is_live() && subset.get("labels").get(POD_HASH_LABEL).exists();
        if is_experiment || sides.role_of(Some(name)).is_some() {
            continue;
        }
        let report = cx
            .report(
                subset.get("name"),
                format!("subset `{name}` is neither stable nor canary, so Argo Rollouts will delete it"),
                "move it to a DestinationRule that the Rollout does not name",
            )
            .related(view.istio.settings.at("destinationRule.name"), "manages this DestinationRule");
        match uses.get(name) {
            Some(used) => report.related(*used, "these requests will fail"),
            None => report.severity(Severity::Warning),
        };
    }
}
