use crate::routers::ambassador::{self, AMBASSADOR};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "ambassador/wrong-service",
    severity: Severity::Error,
    summary: "A stable Mapping does not lead to the stable Service",
    why: "From 1.7 the controller makes the canary Mapping by replacing the stable Service's name in `service`. If \
          the name is not there, both Mappings lead to the same place and the weights do nothing. In any release, \
          the requests that the canary Mapping leaves do not go to the stable pods alone.",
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
                format!("{mapping} leads to `{name}` and not the stable Service, so requests will not follow the weights"),
                format!("send it to `{stable}`"),
            )
            .related(field, "the stable Service");
        }
    }
}
