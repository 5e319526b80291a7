use crate::routers::{Host, InUse, Ports};
use crate::rules::prelude::*;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "routing/port-not-found",
    severity: Severity::Error,
    summary: "A router sends traffic to a port that the stable or canary Service does not have",
    why: "A route names a port of the Service, not of the container. Argo Rollouts does not check it. The \
          side that lacks the port has no endpoints, so its requests fail or never arrive.\n\n\
          NGINX and ALB use one port for both Services. SMI uses the ports of the root Service.",
    bad: "
alb: {ingress: checkout, servicePort: 8080}
---
kind: Service
spec:
  ports: [{port: 80, targetPort: 8080}]
",
    good: "
alb: {ingress: checkout, servicePort: 80}
---
kind: Service
spec:
  ports: [{port: 80, targetPort: 8080}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for weighted in
        cx.weighted_objects().iter().filter(|weighted| weighted.router.ports() != Ports::Unrelated)
    {
        for backend in
            weighted.owned().flat_map(|route| &route.backends).filter(|backend| backend.is_stable_or_canary())
        {
            if let Some((name, namespace)) = Host::of(backend.name).service()
                && backend.node.get("kind").text().is_none_or(|kind| kind == "Service")
            {
                let service =
                    cx.find(Kind::SERVICE, namespace.unless_named_by(backend.node.get("namespace")), name);
                require_port(service, backend.port, &weighted.router, cx);
            }
        }
    }
    for router in cx.routers().iter() {
        let ports = router.shared_ports(&cx.given);
        for (_, name) in router.services().named() {
            let service = cx.named_by(Kind::SERVICE, name);
            for port in &ports {
                require_port(service, *port, router, cx);
            }
        }
    }
}

fn require_port(service: Option<Object>, wanted: Node, router: &InUse, cx: &mut Context) {
    let Some(service) = service.filter(|service| service.at("spec.type").str() != Some("ExternalName"))
    else {
        return;
    };
    let ports = service.at("spec.ports");
    let key = match (wanted.int(), wanted.text()) {
        (Some(1..), _) => "port",
        (_, Some(_)) => "name",
        _ => return,
    };
    let has = |key| {
        ports.items().any(|port| (port.get(key).int(), port.get(key).text()) == (wanted.int(), wanted.text()))
    };
    if ports.is_empty() || has(key) || (router.ports() == Ports::OfServiceOrContainer && has("targetPort")) {
        return;
    }
    let offered = quoted_list(ports.items().filter_map(|port| port.get(key).present()));
    let mistaken = if has("targetPort") { "that is the container's port; " } else { "" };
    let message = format!("{service} has no port `{wanted}`, so {router} cannot reach it");
    let help = format!("{mistaken}add the port to the Service, or use one that it has: {offered}");
    if router.ports() == Ports::OfRootService {
        cx.report(ports, message, "give it every port of the root Service")
            .related(wanted, "a port of the root Service")
            .severity(Severity::Warning);
    } else {
        cx.report(wanted, message, help).related(ports, "its ports");
    }
}
