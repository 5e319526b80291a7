use crate::routers::gateway::{Plugin, Route};
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "gateway/backend-not-in-route",
    severity: Severity::Error,
    summary: "A Rollout's Gateway API route lacks the stable or the canary Service",
    why: "The Gateway API plugin changes weights, but never adds a backend. If the route lacks either \
          Service, the release is stuck. The plugin compares only names, so it does not notice a backend \
          in the wrong namespace.\n\n\
          It is a warning if only one rule lacks the canary. Up to 0.15, the plugin still lowers the \
          stable weight in that rule. At 100% the rule has no backend left.",
    bad: "
backendRefs:
  - {name: checkout-stable, port: 80, weight: 100}
",
    good: "
backendRefs:
  - {name: checkout-stable, port: 80, weight: 100}
  - {name: checkout-canary, port: 80, weight: 0}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(plugin) = Canary::of(subject).and_then(Plugin::of) else { return };
    let routes = plugin.driven_routes(&cx.given);
    for (kind, selector) in plugin.selectors() {
        if !routes.iter().any(|(route, _)| route.0.is(kind)) {
            cx.report(
                selector,
                format!("this selector matches no {} in the input, so none was checked", kind.name),
                "check the labels; or add the routes to the input, or use `--live` or `--cluster`",
            )
            .severity(Severity::Note);
        }
    }
    for (route, claim) in routes {
        check_route(plugin, route, claim, cx);
        check_namespaces(plugin, route, claim, cx);
    }
}

fn check_route<'a>(plugin: Plugin<'a>, route: Route<'a>, claim: Node<'a>, cx: &mut Context<'a>) {
    let Some((stable, canary)) = plugin.stable_and_canary() else { return };
    let rules = plugin.weighted_rules(route);
    // With `pingPong` only a rule that has both counts, so the nearest miss says which one is absent.
    let near_miss = route.rules().find(|rule| rule.backend(stable).or(rule.backend(canary)).is_some());
    let rules = if rules.is_empty() && !plugin.may_be_old() { Vec::from_iter(near_miss) } else { rules };
    let is_absent = |name| rules.iter().all(|rule| rule.backend(name).is_none());
    let place = rules.first().map_or(route.0.at("spec.rules"), |rule| rule.0.get("backendRefs"));
    for (role, name, weight) in [("stable", stable, 100), ("canary", canary, 0)] {
        if is_absent(name) {
            cx.report(
                claim,
                format!(
                    "{} has no backend for the {role} Service `{name}`, so the release will be stuck",
                    route.0
                ),
                format!(
                    "list both Services in the `backendRefs` of one rule, `{name}` with `weight: {weight}`"
                ),
            )
            .related(place, format!("`{name}` is not here"));
        }
    }
    if is_absent(canary) {
        return;
    }
    // Other backends keep a rule alive when the stable weight reaches 0.
    for rule in rules.iter().filter(|rule| rule.backends().all(|backend| backend.name() == Some(stable))) {
        cx.report(
            rule.0.get("backendRefs"),
            format!(
                "this rule has only `{stable}`, so its requests will fail when the plugin (up to \
                 0.15) sets that weight to 0"
            ),
            format!("add `{canary}` to this rule; or route it to a Service that the Rollout does not manage"),
        )
        .related(claim, "the Rollout manages the route")
        .severity(Severity::Warning);
    }
}

fn check_namespaces<'a>(plugin: Plugin<'a>, route: Route<'a>, claim: Node<'a>, cx: &mut Context<'a>) {
    let (Some((stable, canary)), Some(home)) = (plugin.stable_and_canary(), claim.object().namespace().0)
    else {
        return;
    };
    for backend in route.backends().filter(|backend| backend.kind() == Kind::SERVICE) {
        let Some(name) = backend.name().filter(|name| [stable, canary].contains(name)) else { continue };
        let Some(there) = backend.namespace().0.filter(|there| *there != home) else { continue };
        // A Service of that name in the other namespace may be an alias.
        if cx.find(Kind::SERVICE, backend.namespace(), name).is_some() {
            continue;
        }
        cx.report(
            backend.0.get("namespace"),
            format!("this backend is `{name}` in namespace `{there}`, so the Rollout's pods in `{home}` will get no traffic"),
            format!("set `namespace: {home}` on it; a route in another namespace also needs a ReferenceGrant"),
        )
        .related(claim, "the Rollout manages the route");
    }
}
