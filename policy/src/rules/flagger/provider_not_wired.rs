use crate::model::flagger::{FlaggerCanary, Provider};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/provider-not-wired",
    severity: Severity::Error,
    summary: "A Canary lacks what its provider needs to route traffic",
    why: "Flagger cannot create its routes, so no release starts.\n\n\
          - NGINX and Skipper need an `ingressRef` to an Ingress that routes to the Canary's Service.\n\
          - The Gateway API needs `gatewayRefs`.\n\
          - APISIX needs a `routeRef`.\n\
          - App Mesh needs a `meshName`.\n\
          - With Istio, a delegate cannot have hosts or gateways, and the mesh cannot have the host `*`.",
    bad: "
provider: nginx
",
    good: "
provider: nginx
ingressRef: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: checkout}
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

const OUTCOME: &str = "so Flagger cannot create its routes";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    let Some(provider) = canary.provider() else { return };
    let name = subject.at("spec.provider");
    let required = match provider {
        Provider::Nginx | Provider::Skipper => Some("ingressRef"),
        Provider::GatewayApi => Some("service.gatewayRefs"),
        Provider::Apisix => Some("routeRef"),
        Provider::AppMesh if name.str() == Some("appmesh") => Some("service.meshName"),
        _ => None,
    };
    if let Some(path) = required
        && subject.spec().at(path).is_empty()
        && subject.spec().at(path).text().is_none()
    {
        cx.report(
            name,
            format!("provider `{name}` has no `{path}`, {OUTCOME}"),
            format!("set `spec.{path}`"),
        );
    }
    match provider {
        Provider::Nginx | Provider::Skipper => check_ingress(canary, cx),
        Provider::Istio => check_istio(subject.at("spec.service"), cx),
        Provider::GatewayApi => check_gateway_matches(canary, cx),
        _ => {}
    }
}

fn check_ingress<'a>(canary: FlaggerCanary<'a>, cx: &mut Context<'a>) {
    let field = canary.0.at("spec.ingressRef.name");
    let (Some(ingress), Some(apex)) = (cx.named_by(Kind::INGRESS, field), canary.apex_name().text()) else {
        return;
    };
    let rules = ingress.at("spec.rules").items();
    if let Some(rule) = rules.clone().find(|rule| !rule.get("http").exists()) {
        cx.report(
            field,
            format!("{ingress} has a rule with no `http`, so Flagger will crash"),
            "give the rule its paths, or remove it",
        )
        .related(rule, "this rule");
    }
    let mut backends = rules.flat_map(|rule| rule.at("http.paths").items()).map(|path| path.get("backend"));
    if !backends.any(|backend| {
        [backend.at("service.name").str(), backend.get("serviceName").str()].contains(&Some(apex))
    }) {
        cx.report(
            field,
            format!("{ingress} has no path to Service `{apex}`, so no traffic can be shifted to the canary"),
            format!("route a path to `{apex}`, not to `{apex}-primary` or `{apex}-canary`"),
        )
        .related(ingress.at("spec.rules"), "its rules");
    }
}

fn check_istio(service: Node, cx: &mut Context) {
    let (hosts, gateways) = (service.get("hosts"), service.get("gateways"));
    if service.get("delegation").is_true() {
        for list in [hosts, gateways].into_iter().filter(|list| !list.is_empty()) {
            let message = format!("a delegate VirtualService cannot have hosts or gateways, {OUTCOME}");
            cx.report(list, message, "move them to the VirtualService that delegates");
        }
    } else if gateways.is_empty() || gateways.items().any(|gateway| gateway.str() == Some("mesh")) {
        for host in hosts.items().filter(|host| host.str() == Some("*")) {
            let message = format!("Istio refuses the host `*` on the mesh gateway, {OUTCOME}");
            cx.report(host, message, "name the hosts, or list only ingress gateways in `gateways`");
        }
    }
}

fn check_gateway_matches(canary: FlaggerCanary, cx: &mut Context) {
    let conditions = canary.analysis().get("match").items().chain(canary.0.at("spec.service.match").items());
    let tests = conditions.flat_map(|all| all.get("headers").fields().chain(all.get("queryParams").fields()));
    for (name, test) in
        tests.filter(|(_, test)| test.get("exact").text().or(test.get("regex").text()).is_none())
    {
        let message = format!("the Gateway API cannot match `{name}` this way, {OUTCOME}");
        cx.report(test, message, "use `exact` or `regex`");
    }
}
