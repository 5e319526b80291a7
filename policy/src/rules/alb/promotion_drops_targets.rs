use crate::routers::alb::{ALB, Alb};
use crate::routers::ingress::Ingress;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "alb/promotion-drops-targets",
    severity: Severity::Warning,
    summary: "A promotion switches a Service whose pods are an ALB's targets",
    why: "With the target type `ip`, a new Service selector makes the load balancer drop the old pods. The \
          new pods have not passed its health check yet, so requests can fail. `pingPong` avoids this: it \
          never switches a Service that has traffic.\n\n\
          Nothing prevents it in a blue-green release. For a canary it is a note, because the controller's \
          `--aws-verify-target-group` flag reduces the risk.",
    bad: "
# The ALB Ingress has target-type: ip.
blueGreen: {activeService: checkout}
",
    good: "
canary:
  pingPong: {pingService: checkout-stable, pongService: checkout-canary}
  trafficRouting:
    alb: {ingress: checkout, rootService: checkout, servicePort: 80}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const TARGET_TYPE: &str = "alb.ingress.kubernetes.io/target-type";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let (field, ingresses, help, severity) = match Canary::of(subject) {
        Some(canary) if Alb::of(canary).is_some() && !canary.0.get("pingPong").exists() => {
            let ingresses = cx.ingresses_of(ALB).into_iter().map(|(_, ingress)| ingress).collect();
            let help = "use `pingPong`, or run the controller with `--aws-verify-target-group`";
            (canary.0.get("stableService"), ingresses, help, Severity::Note)
        }
        Some(_) => return,
        None => {
            let field = subject.at("spec.strategy.blueGreen.activeService");
            let mut ingresses = Vec::from_iter(cx.related(Kind::INGRESS).into_iter().map(Ingress));
            ingresses.retain(|ingress| {
                ingress.0.namespace().may_be(subject.namespace())
                    && ingress.services().any(|name| name.text() == field.text())
            });
            (
                field,
                ingresses,
                "use a canary with `pingPong`; a single step to 100% acts like blue-green",
                Severity::Warning,
            )
        }
    };
    let of_service =
        cx.named_by(Kind::SERVICE, field).and_then(|service| service.annotation(TARGET_TYPE).present());
    let mut types = ingresses
        .into_iter()
        .map(|ingress| (ingress.0, of_service.unwrap_or(ingress.0.annotation(TARGET_TYPE))));
    if let Some((ingress, annotation)) = types.find(|(_, annotation)| annotation.str() == Some("ip")) {
        cx.report(
            field,
            format!("each promotion replaces all the targets of {ingress} at once, so requests may fail"),
            help,
        )
        .related(annotation, "the pods themselves are the targets")
        .severity(severity);
    }
}
