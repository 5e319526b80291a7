use crate::routers::ambassador::AMBASSADOR;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "ambassador/mapping-has-weight",
    severity: Severity::Error,
    summary: "A stable Mapping has a weight",
    why: "The stable Mapping must take all traffic that the canary Mapping does not. So Argo Rollouts \
          rejects a Rollout whose Mapping has a weight.",
    bad: "
kind: Mapping
spec: {prefix: /, service: checkout-stable, weight: 100}
",
    good: "
kind: Mapping
spec: {prefix: /, service: checkout-stable}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for (field, mapping) in cx.objects_of(AMBASSADOR) {
        let weight = mapping.at("spec.weight");
        if weight.int().is_some_and(|weight| weight != 0) {
            let report = cx
                .report(
                    weight,
                    format!("{mapping} has a weight, so the Rollout will be rejected"),
                    "remove `weight`",
                )
                .related(field, "the stable Mapping");
            // Any other weight may be a share that it has beside a third Mapping.
            if weight.int() == Some(100) {
                report.fix_by_removing(weight);
            }
        }
    }
}
