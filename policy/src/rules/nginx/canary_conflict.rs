use crate::routers::ingress::Ingress;
use crate::routers::nginx::{NGINX, Nginx};
use crate::routers::{Router, is_controlled_by};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "nginx/canary-conflict",
    severity: Severity::Error,
    summary: "Your own canary Ingress conflicts with the Rollout's",
    why: "Argo Rollouts creates the canary Ingress itself, as `<rollout>-<ingress>-canary`. It refuses to \
          change one that it did not create.\n\n\
          ingress-nginx follows only one canary per path, so a second one overrides the Rollout's weights. \
          It also serves nothing from a stable Ingress that is marked as a canary.",
    bad: "
kind: Ingress
metadata:
  name: checkout
  annotations: {nginx.ingress.kubernetes.io/canary: 'true'}
",
    good: "
kind: Ingress
metadata:
  name: checkout
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const DELETE_IT: &str = "delete that Ingress, and move its annotations to `additionalIngressAnnotations`";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(nginx) = Nginx::of(canary) else { return };
    let services = nginx.services();
    let mut others = cx.unlisted(Kind::INGRESS);
    others.retain(|other| !is_controlled_by(*other, subject));
    for (field, stable) in cx.ingresses_of(NGINX) {
        if let Some(mark) = nginx.canary_mark(stable.0) {
            cx.report(
                mark,
                format!("the stable {} is marked as a canary, so NGINX will not serve it", stable.0),
                "remove the canary annotations; Argo Rollouts adds them to its own copy",
            )
            .related(field, "the stable Ingress");
        }
        let own_name = nginx.canary_ingress_name(stable.0.name());
        let paths = |ingress: Ingress<'a>, service: Node<'a>| {
            let backends = ingress.backends_to(service.text().unwrap_or_default());
            backends.map(|backend| (backend.host(), backend.0.parent().get("path").str()))
        };
        let stable_paths = paths(stable, services.stable).into_set();
        for other in others.iter().copied() {
            if other.name() == own_name {
                cx.report(
                    field,
                    format!("{other} has the name of the Rollout's canary Ingress, so no weight can be set"),
                    DELETE_IT,
                )
                .related(other.at("metadata.name"), "not owned by this Rollout");
            } else if let Some(mark) = nginx.canary_mark(other)
                && other.at("metadata.ownerReferences").is_empty()
                && paths(Ingress(other), services.canary).any(|path| stable_paths.contains(&path))
            {
                cx.report(
                    field,
                    format!(
                        "{other} is already a canary of this Ingress, so NGINX may follow it instead of \
                         the Rollout"
                    ),
                    DELETE_IT,
                )
                .related(mark, "a second canary");
            }
        }
    }
}
