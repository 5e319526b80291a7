use super::view::View;
use crate::routers::Host;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "istio/wrong-host",
    severity: Severity::Error,
    summary: "Istio will not resolve a host to the Rollout's Service",
    why: "Argo Rollouts compares only the first label of a host. So it accepts these routes, and their \
          requests fail.\n\n\
          Istio resolves a name without dots in the namespace of the VirtualService, not of the Rollout. \
          It treats any other name as fully qualified, so `checkout.shop` is not a Service. A subset \
          exists only for the host of its DestinationRule.",
    bad: "
# The Rollout is in the namespace shop.
kind: VirtualService
metadata: {name: checkout, namespace: edge}
spec:
  http:
    - route:
        - {destination: {host: checkout-stable}, weight: 100}
        - {destination: {host: checkout-canary}, weight: 0}
",
    good: "
kind: VirtualService
metadata: {name: checkout, namespace: edge}
spec:
  http:
    - route:
        - {destination: {host: checkout-stable.shop.svc.cluster.local}, weight: 100}
        - {destination: {host: checkout-canary.shop.svc.cluster.local}, weight: 0}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of(subject, cx) else { return };
    let rule_host = view.destination_rule.map(|rule| rule.at("spec.host"));
    let rule_is_sound = rule_host.is_some_and(|host| !report_unreachable(host, subject, cx));
    for backend in
        view.owned_routes().flat_map(|route| &route.backends).filter(|backend| backend.is_stable_or_canary())
    {
        if report_unreachable(backend.name, subject, cx) || !rule_is_sound {
            continue;
        }
        let service = |host| Some(Host::of(host).service()?.0);
        if let Some(rule_host) = rule_host
            && service(rule_host).zip(service(backend.name)).is_some_and(|(ruled, routed)| ruled != routed)
        {
            cx.report(
                backend.name,
                format!(
                    "the Rollout's subsets are for `{rule_host}`, not `{}`, so requests to this \
                     destination will fail",
                    backend.name
                ),
                "use the same host in the route and in the DestinationRule",
            )
            .related(rule_host, "the host that has the subsets");
        }
    }
}

/// Reports a host that cannot be a Service in the Rollout's namespace, and says whether it did.
fn report_unreachable<'a>(host: Node<'a>, rollout: Object<'a>, cx: &mut Context<'a>) -> bool {
    let home = rollout.namespace();
    let (name, namespace, problem) = match Host::of(host) {
        Host::Service { name, namespace } if !namespace.may_be(home) => {
            let found = cx.find(Kind::SERVICE, namespace, name);
            if found.is_some_and(|alias| alias.at("spec.type").str() == Some("ExternalName")) {
                return false;
            }
            let (theirs, ours) = (namespace.0.unwrap_or_default(), home.0.unwrap_or_default());
            (
                name,
                ours,
                format!(
                    "Istio will look for `{name}` in namespace `{theirs}`, not in the Rollout's `{ours}`"
                ),
            )
        }
        // Any other name of two labels may belong to a ServiceEntry.
        Host::Partial { name, namespace }
            if home.0 == Some(namespace) || host.to_string().ends_with(".svc") =>
        {
            (
                name,
                home.0.unwrap_or(namespace),
                format!("Istio reads `{host}` as a fully qualified name, which no Service has"),
            )
        }
        _ => return false,
    };
    // There is no fix, because the cluster's domain need not be the usual one.
    cx.report(
        host,
        format!("{problem}, so requests will not reach the Rollout's pods"),
        format!("write the full name: `{name}.{namespace}.svc.cluster.local`"),
    )
    .related(rollout.at("metadata.namespace"), "the Rollout's pods are here");
    true
}
