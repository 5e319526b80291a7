use crate::routers::alb::{ALB, Alb};
use crate::routers::managed_routes;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "alb/unreadable-ingress",
    severity: Severity::Error,
    summary: "Argo Rollouts will panic while it reads the ALB Ingress",
    why: "Argo Rollouts assumes that every Ingress path has a Service. It reads paths until it finds the \
          Rollout's, and with `managedRoutes` it reads them all. A `resource` backend, or a rule with only \
          a host, makes it panic on every reconcile. The Rollout never advances.",
    bad: "
# The Rollout has managedRoutes.
rules:
  - host: www.example.com
",
    good: "
rules:
  - host: www.example.com
    http:
      paths: [{path: /, pathType: Prefix, backend: {service: {name: checkout, port: {name: use-annotation}}}}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|_| cx.argo_has(Behaviour::AlbPanicsWithoutService)) else {
        return;
    };
    let Some(action) = Alb::of(canary).and_then(|alb| alb.action().text()) else { return };
    let reads_all = managed_routes(canary).next().is_some() && cx.argo_has(Behaviour::AlbReadsEveryPath);
    for (field, ingress) in cx.ingresses_of(ALB) {
        let read =
            ingress.backends().take_while(|backend| reads_all || backend.service().text() != Some(action));
        let backends = read.filter_map(|backend| backend.0.get("resource").present());
        let rules = ingress
            .rules_without_http()
            .filter(|_| reads_all)
            .map(|rule| (rule, "rule, which has no `http`"));
        for (at, what) in rules.chain(backends.map(|backend| (backend, "backend, which is not a Service"))) {
            cx.report(
                at,
                format!("Argo Rollouts will panic on this {what}, so the Rollout will never advance"),
                "move it to an Ingress that the Rollout does not name; `group.name` keeps both on one load balancer",
            )
            .related(field, "reads this Ingress");
        }
    }
}
