use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/wrong-ingress-class",
    severity: Severity::Warning,
    summary: "The Ingress class does not match the Rollout's router",
    why: "The weights are annotations that only ingress-nginx, or only the AWS Load Balancer Controller, \
          reads. Under another ingress controller the steps continue, and traffic is never split.\n\n\
          Only well-known class names are checked.",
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

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for router in cx.routers().iter() {
        let Some(own_class) = router.ingress_class() else { continue };
        for (field, ingress) in cx.ingresses_of(router.profile) {
            let class = ingress.class();
            if class.text().is_some_and(|class| class != own_class && WELL_KNOWN.contains(&class)) {
                cx.report(
                    field,
                    format!(
                        "{} has class `{class}`, so its controller will ignore the {router} weights",
                        ingress.0
                    ),
                    format!("use the router for `{class}`, or an Ingress that {router} serves"),
                )
                .related(class, "its class");
            }
        }
    }
}
