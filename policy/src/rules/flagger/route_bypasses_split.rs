use crate::model::flagger::{FlaggerCanary, Provider};
use crate::model::generated::Generated;
use crate::routers::Entrance;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "flagger/route-bypasses-split",
    severity: Severity::Warning,
    summary: "A route to a Canary's Service bypasses the weights",
    why: "Flagger points its Service at the primary, and keeps the weights in its own route. A proxy \
          applies only one route to a request. So requests on another route to that Service never reach \
          the canary. The analysis does not see them, and they all move at once on promotion.",
    bad: "
kind: VirtualService
metadata: {name: site}
spec:
  gateways: [public]
  http: [{route: [{destination: {host: checkout}}]}]
",
    good: "
# The Canary has service.delegation: true.
kind: VirtualService
metadata: {name: site}
spec:
  gateways: [public]
  http: [{delegate: {name: checkout}}]
",
    subjects: &[Kind::FLAGGER_CANARY],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let canary = FlaggerCanary(subject);
    let Some(apex) = canary.apex_name().text().filter(|_| !canary.skips_analysis()) else { return };
    // A blue-green release has no split to go round.
    if canary.has_iterations() && canary.analysis().get("match").is_empty() {
        return;
    }
    let provider = canary.likely_provider();
    let Some(kind) = provider.route_kind() else { return };
    let help = match provider {
        Provider::Istio => {
            "set `service.delegation: true` in the Canary, and `delegate` to its VirtualService"
        }
        Provider::GatewayApi => "move the rule into the Canary's `service.match`, `hosts` and `gatewayRefs`",
        _ => "move the path to the Ingress that `ingressRef` names",
    };
    let generated = Generated::all(canary, provider);
    let is_flaggers = |route: Object| {
        generated
            .iter()
            .any(|own| own.is(route) || own.kind.is(kind) && own.field.text() == Some(route.name()))
    };
    for route in cx.related(kind).into_iter().filter(|route| !is_flaggers(*route)) {
        if let Some(way) = Entrance::all(route).find(|way| way.leads_to(apex, subject.namespace())) {
            let message =
                format!("{route} sends requests straight to `{apex}`, so they will never reach the canary");
            cx.report(way.field, message, help)
                .related(canary.apex_name(), "this Service selects only the primary");
        }
    }
}
