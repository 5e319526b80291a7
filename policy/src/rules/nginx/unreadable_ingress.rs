use crate::routers::nginx::NGINX;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "nginx/unreadable-ingress",
    severity: Severity::Error,
    summary: "Argo Rollouts will panic while it copies the stable Ingress",
    why: "A rule with only a host is valid, and so is a `resource` backend. But Argo Rollouts assumes that \
          every path has a Service. Every reconcile panics, and the Rollout never advances.",
    bad: "
rules:
  - host: www.example.com
",
    good: "
rules:
  - host: www.example.com
    http:
      paths: [{path: /, pathType: Prefix, backend: {service: {name: checkout-stable, port: {number: 80}}}}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    if cx.settings.argo.is_none() {
        return;
    }
    for (field, ingress) in cx.ingresses_of(NGINX) {
        let rules =
            ingress.rules_without_http().map(|rule| (rule, "rule, which has no `http`", "give it a path"));
        let backends = ingress
            .resource_backends()
            .map(|backend| (backend, "backend, which is not a Service", "use a Service"));
        for (at, what, advice) in rules.chain(backends) {
            cx.report(
                at,
                format!("Argo Rollouts will panic on this {what}, so the Rollout will never advance"),
                format!("{advice}, or move it to an Ingress that the Rollout does not name"),
            )
            .related(field, "copies this Ingress");
        }
    }
}
