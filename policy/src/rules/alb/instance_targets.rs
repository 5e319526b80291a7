use crate::routers::Router;
use crate::routers::alb::{ALB, Alb};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "alb/instance-targets",
    severity: Severity::Error,
    summary: "The load balancer targets nodes, and the stable or canary Service has no node port",
    why: "With the target type `instance`, the AWS Load Balancer Controller accepts only `NodePort` and \
          `LoadBalancer` Services. The target group of a `ClusterIP` Service stays empty.\n\n\
          It is a warning if no annotation sets the type. `instance` is the default, but a cluster can \
          change that.",
    bad: "
kind: Ingress
metadata:
  annotations: {alb.ingress.kubernetes.io/target-type: instance}
",
    good: "
kind: Ingress
metadata:
  annotations: {alb.ingress.kubernetes.io/target-type: ip}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(alb) = Alb::of(canary) else { return };
    let key = alb.annotation_key("target-type");
    let stated = |object: Object<'a>| object.at("metadata.annotations").find(&key);
    for (_, ingress) in cx.ingresses_of(ALB) {
        for (_, field) in alb.services().named() {
            let Some(service) = cx.named_by(Kind::SERVICE, field) else { continue };
            let annotation = stated(service).or(stated(ingress.0));
            let has_node_port = matches!(service.at("spec.type").str(), Some("NodePort" | "LoadBalancer"));
            if has_node_port || annotation.is_some_and(|annotation| annotation.str() != Some("instance")) {
                continue;
            }
            let (targets, severity) = match annotation {
                Some(_) => ("targets nodes", Severity::Error),
                None => ("targets nodes by default", Severity::Warning),
            };
            cx.report(
                field,
                format!("{} {targets} and {service} has no node port, so it will get no requests", ingress.0),
                format!("annotate the Ingress with `{key}: ip`, or make the Service a `NodePort`"),
            )
            .related(annotation.unwrap_or(ingress.0.at("metadata.name")), targets)
            .severity(severity);
        }
    }
}
