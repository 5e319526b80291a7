use super::view::View;
use crate::routers::{Backend, Host, Role};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/destination-dropped",
    severity: Severity::Error,
    summary: "Argo Rollouts will delete a third destination from the Rollout's route",
    why: "On its first reconcile, Argo Rollouts deletes every other destination that has a weight. It \
          keeps stable, canary and running experiments. Since 1.9 it also keeps \
          `additionalSubsetNames`.\n\n\
          Before 1.2, any third destination gets the Rollout rejected.",
    bad: "
- name: primary
  route:
    - {destination: {host: checkout-stable}, weight: 90}
    - {destination: {host: checkout-canary}, weight: 0}
    - {destination: {host: checkout-legacy}, weight: 10}
",
    good: "
- name: legacy
  match: [{uri: {prefix: /legacy}}]
  route: [{destination: {host: checkout-legacy}}]
- name: primary
  route:
    - {destination: {host: checkout-stable}, weight: 100}
    - {destination: {host: checkout-canary}, weight: 0}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of_built_in(subject, cx).filter(|_| cx.settings.argo.is_some()) else { return };
    let is_extra = |backend: &&Backend| match backend.role {
        // With subsets, a destination to the stable or canary Service is weighted as that side.
        Role::Other => view.istio.services.role_of(Host::first_label(backend.name)).is_none(),
        Role::Additional => cx.argo_lacks(Behaviour::IstioAdditionalSubsets),
        _ => false,
    };
    let mut extras = Vec::new();
    for service in &view.virtual_services {
        for route in service.owned().filter(|route| route.has_both_sides()) {
            extras.extend(route.backends.iter().filter(is_extra).map(|extra| (service.field, route, extra)));
        }
    }
    for (field, route, extra) in extras {
        let outcome = match extra.weight().int() {
            _ if cx.argo_lacks(Behaviour::IstioDropsDestinations) => "reject the Rollout".to_owned(),
            Some(weight @ 1..) => format!("delete it from {route}, with its weight of {weight}"),
            _ => continue,
        };
        let help = match extra.node.at("destination.subset").text().filter(|_| view.istio.subsets.is_some()) {
            Some(_) if extra.role == Role::Additional => {
                format!(
                    "`additionalSubsetNames` needs Argo Rollouts {}",
                    Behaviour::IstioAdditionalSubsets.since()
                )
            }
            Some(subset) => {
                format!("give it a route of its own, or list `{subset}` in `additionalSubsetNames`")
            }
            None => "give it a route of its own, which the Rollout does not list".to_owned(),
        };
        cx.report(
            extra.node,
            format!("this destination is neither stable nor canary, so Argo Rollouts will {outcome}"),
            help,
        )
        .related(field, "manages this route");
    }
}
