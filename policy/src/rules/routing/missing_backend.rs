use crate::routers::{Role, Route, SideTerms, Weighted};
use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "routing/missing-backend",
    severity: Severity::Error,
    summary: "A route of the Rollout lacks its stable or its canary backend",
    why: "Argo Rollouts changes the weights of existing backends, and never adds one.\n\n\
          - With Istio, the Rollout is rejected.\n\
          - With Traefik and APISIX, every attempt to set a weight fails.\n\
          - With App Mesh, the steps continue, and the missing side gets no traffic.",
    bad: "
route:
  - destination: {host: checkout-stable}
",
    good: "
route:
  - {destination: {host: checkout-stable}, weight: 100}
  - {destination: {host: checkout-canary}, weight: 0}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(_: Object<'a>, cx: &mut Context<'a>) {
    for weighted in cx.weighted_objects().iter() {
        let SideTerms { fields: sides, noun, if_missing: outcome, advice_without_list } =
            weighted.router.side_terms();
        if !sides.are_distinct() {
            continue;
        }
        let mut routes = Vec::from_iter(weighted.owned());
        if routes.is_empty() {
            routes.extend(likely_meant(weighted));
        }
        for route in routes {
            let others = route.backends.iter().filter(|backend| backend.role == Role::Other);
            let written = others.filter_map(|other| weighted.router.side_name(other));
            for (role, field) in sides.named().filter(|(role, _)| route.backend(*role).is_none()) {
                let name = field.text().unwrap_or_default();
                let weight = if role == Role::Stable { 100 } else { 0 };
                let help = if route.node.get("delegate").exists() {
                    "name the delegate VirtualService in the Rollout; this route only delegates".to_owned()
                } else if let Some(advice) = advice_without_list.filter(|_| !route.list.exists()) {
                    advice.to_owned()
                } else if let Some(near) = closest(name, written.clone().filter(|other| *other != name)) {
                    format!("the route has `{near}`: correct whichever name is misspelt")
                } else {
                    format!("add it with `weight: {weight}`")
                };
                cx.report(
                    route.list,
                    format!("{route} has no backend for the {role} {noun} `{name}`, so {outcome}"),
                    help,
                )
                .related(field, format!("the {role} {noun}"));
            }
        }
    }
}

/// The route that a Rollout which lists none, and so owns none, was most likely written for.
fn likely_meant<'w, 'a>(weighted: &'w Weighted<'a>) -> Option<&'w Route<'a>> {
    let routes = weighted.router.routes_to_pick_from(weighted.object, &weighted.routes);
    let half_done =
        routes.iter().find(|route| route.backends.iter().any(|backend| backend.is_stable_or_canary()));
    half_done.or(routes.first()).copied()
}
