use crate::routers::Role;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "routing/extra-backend",
    severity: Severity::Warning,
    summary: "A third backend shares a Traefik or APISIX route, so the steps' weights are not percentages",
    why: "Argo Rollouts splits 100 between stable and canary, and does not change other backends. Weights \
          are relative. So the canary gets less than each step says, and so does the third backend.",
    bad: "
services:
  - {name: checkout-stable, weight: 80}
  - {name: checkout-canary, weight: 0}
  - {name: checkout-legacy, weight: 20}
",
    good: "
services:
  - {name: checkout-stable, weight: 100}
  - {name: checkout-canary, weight: 0}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for weighted in cx.weighted_objects().iter() {
        let Some(default_weight) = weighted.router.extra_backend_weight() else { continue };
        for route in weighted.owned().filter(|route| route.has_both_sides()) {
            for other in route.backends.iter().filter(|backend| backend.role == Role::Other) {
                let weight = other.weight().int().unwrap_or(default_weight);
                if weight > 0 {
                    cx.report(
                        other.name,
                        format!(
                            "`{}` adds its weight of {weight} to the Rollout's 100, so the canary \
                             will get less than each step says",
                            other.name
                        ),
                        "give this backend its own route",
                    )
                    .related(weighted.field, format!("sets two weights in {route}"));
                }
            }
        }
    }
}
