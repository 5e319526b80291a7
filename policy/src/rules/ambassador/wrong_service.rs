use crate::routers::ambassador::{self, AMBASSADOR};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "ambassador/wrong-service",
    severity: Severity::Error,
    summary: "A stable Mapping does not route to the stable Service",
    why: "Requests that skip the canary Mapping should reach only the stable pods, and here they do \
          not.\n\n\
          Since 1.7 it is worse. Argo Rollouts builds the canary Mapping by replacing the stable Service's \
          name in `service`. If that name is not there, both Mappings route to the same place, and the \
          weights do nothing.",
    bad: "
kind: Mapping
spec: {prefix: /, service: 'checkout:80'}
",
    good: "
kind: Mapping
spec: {prefix: /, service: 'checkout-stable:80'}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let field = canary.0.get("stableService");
    let Some(stable) = field.text() else { return };
    for (_, mapping) in cx.objects_of(AMBASSADOR) {
        if let Some(name) = ambassador::service_name(mapping).filter(|name| *name != stable) {
            cx.report(
                mapping.at("spec.service"),
                format!(
                    "{mapping} routes to `{name}`, not the stable Service, so requests will not follow \
                     the weights"
                ),
                format!("send it to `{stable}`"),
            )
            .related(field, "the stable Service");
        }
    }
}
