use crate::routers::alb::{ALB, Alb, USE_ANNOTATION};
use crate::routers::ingress::IngressBackend;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "alb/action-not-used",
    severity: Severity::Error,
    summary: "An Ingress path ignores the weights because its port is not `use-annotation`",
    why: "The load balancer uses the weights only when the backend's port is named `use-annotation`. With \
          any other port, requests go straight to the Service. Even an abort does not move them.\n\n\
          It is a warning if other paths of the Ingress do use the weights.",
    bad: "
backend:
  service: {name: checkout, port: {number: 8080}}
",
    good: "
backend:
  service: {name: checkout, port: {name: use-annotation}}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(alb) = Alb::of(canary) else { return };
    let Some(action) = alb.action().text() else { return };
    let follows = |backend: &IngressBackend| backend.port().text() == Some(USE_ANNOTATION);
    for (field, ingress) in cx.ingresses_of(ALB) {
        let some_follow = ingress.backends_to(action).any(|backend| follows(&backend));
        for port in ingress.backends_to(action).filter(|backend| !follows(backend)).map(IngressBackend::port)
        {
            let report = cx
                .report(
                    port,
                    format!("this path goes straight to Service `{action}`, so the Rollout's weights will not apply to it"),
                    format!("name the port `{USE_ANNOTATION}`; the real one is the Rollout's `servicePort`"),
                )
                .related(field, "sets the weights in an annotation");
            if some_follow {
                report.severity(Severity::Warning);
            } else if port.int().is_some() && port.int() == alb.service_port().int() {
                // The action leads to the same port, so nothing but the split changes.
                match port.key() {
                    Some("number") => {
                        report.fix_by_setting(port, USE_ANNOTATION).fix_by_renaming(port, "name")
                    }
                    _ => report.fix_by_setting(port, USE_ANNOTATION),
                };
            }
        }
    }
}
