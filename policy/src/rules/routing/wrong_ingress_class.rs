use crate::routers::Router;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/wrong-ingress-class",
    severity: Severity::Warning,
    summary: "The Ingress belongs to another controller than the router that the Rollout uses",
    why: "The weights are annotations that only ingress-nginx, or only the AWS Load Balancer Controller, reads. \
          Under another controller the steps go on and the split never happens. Only the well-known names of \
          classes are judged.",
    bad: "
nginx: {stableIngress: checkout}
---
kind: Ingress
spec: {ingressClassName: alb}
",
    good: "
nginx: {stableIngress: checkout}
---
kind: Ingress
spec: {ingressClassName: nginx}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const WELL_KNOWN: [&str; 9] =
    ["alb", "cilium", "contour", "gce", "haproxy", "istio", "kong", "nginx", "traefik"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    for router in [Router::Nginx, Router::Alb] {
        // A prefix of its own is how a Rollout drives a controller that imitates one of these.
        if router.settings(canary).is_none_or(|settings| settings.get("annotationPrefix").exists()) {
            continue;
        }
        for (field, ingress) in cx.ingresses_of(router, canary) {
            let class = ingress.class();
            if class.text().is_some_and(|class| class != router.key() && WELL_KNOWN.contains(&class)) {
                cx.report(
                    field,
                    format!(
                        "{} is of class `{class}`, whose controller will ignore the {router} weights",
                        ingress.0
                    ),
                    format!("use the router for `{class}`, or an Ingress that {router} serves"),
                )
                .related(class, "its class");
            }
        }
    }
}
