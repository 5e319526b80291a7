use std::collections::BTreeSet;

use crate::routers::ingress::{Ingress, IngressBackend};
use crate::routers::nginx::NGINX;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "nginx/ingress-not-listed",
    severity: Severity::Warning,
    summary: "An NGINX Ingress that is not listed bypasses the weights",
    why: "Only the listed Ingresses get a canary copy. Requests through another ingress controller, such \
          as an internal one, never reach the canary. They all move at once on promotion.\n\n\
          Within one controller the weight belongs to the Service's port. So an Ingress with the same \
          class and port does follow it.",
    bad: "
# checkout-internal, of class nginx-internal, also routes to the stable Service.
nginx: {stableIngress: checkout}
",
    good: "
nginx: {stableIngresses: [checkout, checkout-internal]}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let listed = cx.ingresses_of(NGINX);
    let (Some((field, _)), Some(stable)) = (listed.first(), canary.0.get("stableService").text()) else {
        return;
    };
    let upstream = |ingress: Ingress<'a>, backend: IngressBackend| {
        Some((ingress.class().text()?, backend.port().to_string()))
    };
    let weighted =
        listed.iter().flat_map(|(_, ingress)| ingress.backends_to(stable).map(|to| upstream(*ingress, to)));
    let Some(weighted) = weighted.collect::<Option<BTreeSet<_>>>() else { return };
    for other in cx.unlisted(Kind::INGRESS).into_iter().map(Ingress) {
        let is_unweighted = |backend: &IngressBackend| {
            upstream(other, *backend)
                .is_some_and(|upstream| upstream.0.contains("nginx") && !weighted.contains(&upstream))
        };
        if let Some(backend) = other.backends_to(stable).find(is_unweighted) {
            cx.report(
                *field,
                format!(
                    "{} also routes to `{stable}` but is not listed, so its requests will never reach the \
                     canary",
                    other.0
                ),
                "list both in `stableIngresses`",
            )
            .related(backend.service(), "always stable");
        }
    }
}
