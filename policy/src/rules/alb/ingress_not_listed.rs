use crate::routers::Router;
use crate::routers::alb::{ALB, Alb, USE_ANNOTATION};
use crate::routers::ingress::Ingress;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "alb/ingress-not-listed",
    severity: Severity::Warning,
    summary: "A second ALB Ingress routes to the Rollout and is not listed",
    why: "Argo Rollouts writes the weights only to the Ingresses that the Rollout lists. On any other \
          Ingress, a `use-annotation` backend has no action, or its weights never change. A backend with a \
          real port bypasses the weights.",
    bad: "
# checkout-internal also has a path to the action checkout.
alb: {ingress: checkout, rootService: checkout, servicePort: 80}
",
    good: "
alb: {ingresses: [checkout, checkout-internal], rootService: checkout, servicePort: 80}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(alb) = Alb::of(canary) else { return };
    let listed = cx.ingresses_of(ALB);
    let (Some((field, first)), Some(action)) = (listed.first(), alb.action().text()) else { return };
    // A way in to the stable Service alone is a common thing to want.
    let is_root = Some(action) != canary.0.get("stableService").text();
    for other in cx.unlisted(Kind::INGRESS).into_iter().map(Ingress) {
        let manages_it = |rival: Canary| {
            Alb::of(rival).is_some_and(|alb| alb.action().text() == Some(action))
                && Alb::of(rival).is_some_and(|alb| alb.objects().iter().any(|named| named.is(other.0)))
        };
        if cx.related(Kind::ROLLOUT).into_iter().filter_map(Canary::of).any(manages_it) {
            continue;
        }
        let is_alb = other.class().text().is_some_and(|class| Some(class) == first.class().text());
        let mut backends = other.backends_to(action);
        if let Some(backend) =
            backends.find(|to| to.port().text() == Some(USE_ANNOTATION) || (is_alb && is_root))
        {
            cx.report(
                *field,
                format!("{} also routes to `{action}` but is not listed, so it will not get the Rollout's weights", other.0),
                "list both in `ingresses`",
            )
            .related(backend.service(), "not managed");
        }
    }
}
