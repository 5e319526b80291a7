use crate::routers::apisix::{self, APISIX};
use crate::routers::is_controlled_by;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "apisix/route-name-taken",
    severity: Severity::Error,
    summary: "A header route has the name of an existing ApisixRoute",
    why: "A `setHeaderRoute` step creates an ApisixRoute with the step's name. Argo Rollouts refuses to \
          change one that it does not own, so the release stops at that step.",
    bad: "
# The Rollout's own ApisixRoute is called checkout.
- setHeaderRoute: {name: checkout}
",
    good: "
- setHeaderRoute: {name: checkout-testers}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject).filter(|canary| APISIX.settings(*canary).is_some()) else {
        return;
    };
    for field in canary.steps_of("setHeaderRoute").map(|step| step.get("name")) {
        if let Some(other) =
            cx.named_by(apisix::ROUTE, field).filter(|other| !is_controlled_by(*other, subject))
        {
            cx.report(
                field,
                format!(
                    "{other} already exists and the Rollout does not own it, so the release will stop \
                     at this step"
                ),
                "give the header route a name that no ApisixRoute has, here and in `managedRoutes`",
            )
            .related(other.at("metadata.name"), "the same name");
        }
    }
}
