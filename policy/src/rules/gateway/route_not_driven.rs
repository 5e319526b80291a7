use crate::routers::gateway::{Plugin, Route, RouteKind, RouteRule};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "gateway/route-not-driven",
    severity: Severity::Warning,
    summary: "A route splits between a Rollout's Services, but the plugin does not list it",
    why: "The route's weights never change. Its traffic skips every step, and then moves to the new \
          version all at once. If you meant to list this route and misspelt its name or namespace, the \
          release is stuck too.",
    bad: "
# The HTTPRoute is in the namespace edge.
argoproj-labs/gatewayAPI: {httpRoute: checkout}
",
    good: "
argoproj-labs/gatewayAPI: {httpRoute: checkout, namespace: edge}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(plugin) = Canary::of(subject).and_then(Plugin::of) else { return };
    let (Some((stable, canary)), Some(home)) = (plugin.stable_and_canary(), subject.namespace().0) else {
        return;
    };
    let has =
        |rule: RouteRule, name| rule.backend(name).is_some_and(|backend| backend.namespace().0 == Some(home));
    for of in RouteKind::ALL {
        for route in
            cx.related(of.kind).into_iter().map(Route).filter(|route| plugin.claim_on(*route).is_none())
        {
            let Some(rule) = route.rules().find(|rule| has(*rule, stable) && has(*rule, canary)) else {
                continue;
            };
            let help = match route.0.namespace().0 {
                Some(there) if !route.0.namespace().may_be(plugin.namespace()) => {
                    format!(
                        "set the plugin's `namespace` to `{there}`; all its routes must be in one \
                         namespace"
                    )
                }
                _ => format!("add `- name: {}` to the plugin's `{}`", route.0.name(), of.several),
            };
            let message =
                format!("the plugin does not list {}, so its weights will not follow the steps", route.0);
            cx.report(plugin.settings, message, help)
                .related(rule.0.get("backendRefs"), "this has both Services");
        }
    }
}
