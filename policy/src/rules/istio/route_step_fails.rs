use super::view::View;
use crate::routers::{adds_route, route_steps};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/route-step-fails",
    severity: Severity::Error,
    summary: "A header or mirror route cannot work in one of the Rollout's VirtualServices",
    why: "Argo Rollouts adds the route to every VirtualService of the Rollout. If one has no http routes, \
          the step fails forever.\n\n\
          If one is in another namespace, Istio looks for the canary in the wrong namespace. The route \
          gets the canary Service's short name, or the DestinationRule's host as you wrote it.",
    bad: "
# The Rollout, in shop, has a setHeaderRoute step and the VirtualService checkout.edge.
kind: DestinationRule
spec: {host: checkout}
",
    good: "
kind: DestinationRule
spec: {host: checkout.shop.svc.cluster.local}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of_built_in(subject, cx) else { return };
    let steps = route_steps(view.istio.canary);
    let (any_step, adding_step) = (steps.clone().next(), steps.clone().find(|step| adds_route(*step)));
    let (host, help) = match view.istio.subsets {
        Some(_) => (
            view.destination_rule.map(|rule| rule.at("spec.host")),
            "write the DestinationRule's host as a fully qualified name",
        ),
        None => (
            Some(view.istio.services.canary),
            "move the VirtualService to the Rollout's namespace; or use subsets of a DestinationRule \
             with a fully qualified host",
        ),
    };
    for service in &view.virtual_services {
        let (object, namespace) = (service.object, service.object.namespace());
        if let Some(step) = any_step.filter(|_| !object.at("spec.http").exists()) {
            cx.report(
                step,
                format!("{object} has no http routes, so the release will stop at this step"),
                "give every VirtualService of the Rollout an http route, or remove the step",
            )
            .related(object.spec(), "no `http`");
        } else if let Some((step, host)) = adding_step.zip(host)
            && let Some(name) = host.text().filter(|name| !name.contains('.'))
            && cx.settings.argo.is_some()
            && !namespace.may_be(subject.namespace())
            && cx
                .find(Kind::SERVICE, namespace, name)
                .is_none_or(|alias| alias.at("spec.type").str() != Some("ExternalName"))
        {
            let theirs = namespace.0.unwrap_or_default();
            cx.report(
                step,
                format!(
                    "this step routes to the short name `{name}`, so Istio will look in namespace \
                     `{theirs}`, not the Rollout's"
                ),
                help,
            )
            .related(host, "copied into the route unchanged")
            .related(service.field, "in another namespace");
        }
    }
}
