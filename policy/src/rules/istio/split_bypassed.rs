use super::view::View;
use crate::routers::{Entrance, Host};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/split-bypassed",
    severity: Severity::Warning,
    summary: "Requests from the mesh or a gateway bypass the Rollout's VirtualService",
    why: "A VirtualService applies to the `gateways` that it lists. It applies to sidecars only if it \
          lists `mesh`, or no gateways. A gateway applies only one VirtualService to a request. Requests \
          that take another way are split by the number of pods, whatever the weight.",
    bad: "
kind: VirtualService
spec:
  hosts: [shop.example.com, checkout.shop.svc.cluster.local]
  gateways: [public]
",
    good: "
kind: VirtualService
spec:
  hosts: [shop.example.com, checkout.shop.svc.cluster.local]
  gateways: [public, mesh]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of(subject, cx) else { return };
    let own = || view.virtual_services.iter().map(|weighted| weighted.object);
    // One with no hosts is a delegate, and applies wherever its caller does.
    if own().any(|service| service.at("spec.hosts").is_empty()) {
        return;
    }
    if !own().any(is_in_mesh) {
        own().for_each(|service| from_mesh(service, Rollout(subject), cx));
    }
    if !own().any(is_on_gateway) {
        from_gateways(&view, cx);
    }
}

/// Those of the VirtualService, and those by which a match overrides them.
fn gateways(service: Object<'_>) -> impl Iterator<Item = &str> {
    let matches = service
        .spec()
        .fields()
        .flat_map(|(_, routes)| routes.items())
        .flat_map(|route| route.get("match").items());
    let lists = matches.map(|rule| rule.get("gateways")).chain([service.at("spec.gateways")]);
    lists.flat_map(Node::items).filter_map(Node::text)
}

fn is_in_mesh(service: Object) -> bool {
    service.at("spec.gateways").is_empty() || gateways(service).any(|name| name == "mesh")
}

fn is_on_gateway(service: Object) -> bool {
    gateways(service).any(|name| name != "mesh")
}

fn from_mesh<'a>(service: Object<'a>, rollout: Rollout<'a>, cx: &mut Context<'a>) {
    // A managed Service holds one revision, so its callers take no part in the release.
    let reaches_every_pod = |host: &Node| {
        Host::of(*host).service().is_some_and(|(name, namespace)| {
            let is_in_cluster =
                host.text() != Some(name) || cx.find(Kind::SERVICE, namespace, name).is_some();
            is_in_cluster && rollout.managed_services().all(|managed| managed.text() != Some(name))
        })
    };
    if let Some(host) = service.at("spec.hosts").items().find(reaches_every_pod) {
        cx.report(
            service.at("spec.gateways"),
            format!("`gateways` lacks `mesh`, so callers of `{host}` in the cluster will ignore the weights"),
            "add `mesh` to `gateways`",
        )
        .related(host, "a name inside the cluster");
    }
}

fn from_gateways<'a>(view: &View<'a>, cx: &mut Context<'a>) {
    let hosts = view.virtual_services.iter().flat_map(|weighted| weighted.object.at("spec.hosts").items());
    for other in cx.related(Kind::VIRTUAL_SERVICE).into_iter().filter(|other| is_on_gateway(*other)) {
        let ways = Entrance::all(other).filter(|way| !way.field.parent().get("subset").exists());
        let mut bypasses = ways.filter_map(|way| {
            let is_meant =
                |host: &Node| Host::of(*host).service().is_some_and(|(name, at)| way.leads_to(name, at));
            Some((way.field, hosts.clone().find(is_meant)?))
        });
        if let Some((field, host)) = bypasses.next() {
            cx.report(
                field,
                format!(
                    "{other} routes from a gateway straight to `{field}`, so those requests will ignore \
                     the weights"
                ),
                format!("add the gateway and its host to {}, or `delegate` to it", host.object()),
            )
            .related(host, "the weights apply only inside the mesh");
        }
    }
}
