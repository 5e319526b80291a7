use crate::routers::Router;
use crate::routers::ingress::Ingress;
use crate::routers::nginx::{NGINX, Nginx};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "nginx/canary-service-reused",
    severity: Severity::Warning,
    summary: "Another Ingress uses the canary Service, so NGINX ignores the weights",
    why: "ingress-nginx keeps one upstream for each Service and port. It takes the weight from the oldest \
          Ingress that uses it. If that is a preview host and not the canary Ingress, the canary gets no \
          traffic at any step.",
    bad: "
kind: Ingress
metadata: {name: checkout-preview}
spec:
  ingressClassName: nginx
  rules:
    - host: preview.example.com
      http:
        paths: [{backend: {service: {name: checkout-canary, port: {number: 80}}}}]
",
    good: "
nginx:
  stableIngress: checkout
  additionalIngressAnnotations: {canary-by-header: x-preview}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(nginx) = Nginx::of(canary) else { return };
    let services = nginx.services();
    let Some((stable, name)) = services.stable.text().zip(services.canary.text()).filter(|(a, b)| a != b)
    else {
        return;
    };
    let listed = Vec::from_iter(cx.ingresses_of(NGINX).into_iter().map(|(_, ingress)| ingress));
    let upstream = |ingress: Ingress, port: Node| format!("{}/{port}", ingress.class());
    let weighted =
        listed.iter().flat_map(|ingress| ingress.backends_to(stable).map(|to| upstream(*ingress, to.port())));
    let weighted = weighted.into_iter().into_set();
    let unlisted = cx.unlisted(Kind::INGRESS).into_iter().map(Ingress);
    for ingress in
        listed.iter().copied().chain(unlisted).filter(|ingress| nginx.canary_mark(ingress.0).is_none())
    {
        if let Some(backend) =
            ingress.backends_to(name).find(|to| weighted.contains(&upstream(ingress, to.port())))
        {
            cx.report(
                services.canary,
                format!(
                    "{} also routes to `{name}`, so NGINX may ignore the weights and send the canary nothing",
                    ingress.0
                ),
                "preview through `canary-by-header`, or through another port of the Service",
            )
            .related(backend.service(), "not a canary Ingress");
        }
    }
}
