use serde_json::json;

use super::view::{View, reading_of};
use crate::routers::istio::{PLUGIN_NAME, Protocol};
use crate::rules::prelude::*;
use crate::settings::Product;

pub(super) const RULE: Rule = Rule {
    id: "istio/unrelated-route",
    severity: Severity::Error,
    summary: "Argo Rollouts will take another service's route for the Rollout's own",
    why: "The configuration is sound, and the fault is Argo Rollouts'. When the Rollout lists no `tcpRoutes`, \
          releases from 1.4.0 adopt the VirtualService's first tcp route, find no stable and canary \
          destination in it, and reject the Rollout. They do the same with tls routes from 1.1.0, and with \
          http routes when `routes` is left out. An empty list counts as none.\n\n\
          Move the route to a VirtualService of its own. Or move the `istio` block to `plugins`, as \
          `rollguard/istio`: that router leaves other routes alone, and `--fix` makes the edit where the \
          controller has it. Or give the controller something else to adopt: add a route on a port that \
          nothing uses, with the stable and the canary destination, and list that port.",
    bad: "
virtualService: {name: checkout, routes: [primary]}
---
kind: VirtualService
spec:
  tcp:
    - match: [{port: 9000}]
      route: [{destination: {host: ledger}}]
",
    good: "
virtualService: {name: checkout, routes: [primary], tcpRoutes: [{port: 65535}]}
---
kind: VirtualService
spec:
  tcp:
    - match: [{port: 65535}]
      route:
        - {destination: {host: checkout-stable}, weight: 100}
        - {destination: {host: checkout-canary}, weight: 0}
    - match: [{port: 9000}]
      route: [{destination: {host: ledger}}]
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(view) = View::of_built_in(subject, cx) else { return };
    let mut is_moved = false;
    for service in view.virtual_services.iter().filter(|service| service.owned().next().is_some()) {
        for protocol in Protocol::ALL {
            let candidates = view.candidates(service, protocol, cx);
            let Some(first) = candidates.first() else { continue };
            let is_alone = candidates.len() == 1;
            let is_skipped = protocol == Protocol::Http
                && is_alone
                && first.name().is_some()
                && cx.argo_has(Behaviour::IstioSkipsNamedRoute);
            if is_skipped || candidates.iter().any(|route| route.is_owned()) {
                continue;
            }
            let key = protocol.list_key();
            // Its subsets happen to have the same names as the Rollout's.
            let outcome = if is_alone && first.has_both_sides() {
                "change its weights"
            } else {
                "then reject the Rollout"
            };
            let since = match protocol {
                Protocol::Http => String::new(),
                _ => format!(" (since v{}.0)", reading_of(protocol).since()),
            };
            let is_movable = !is_moved && can_move_to_plugin(view.istio.canary, cx);
            let report = cx
                .report(
                    first.node,
                    format!(
                        "this {protocol} route is not the Rollout's, but with no `{key}` Argo Rollouts{since} will \
                         adopt it and {outcome}"
                    ),
                    format!(
                        "move this route to its own VirtualService, or move the `istio` block to `plugins` as \
                         `{PLUGIN_NAME}`; `rollguard explain {}` has more",
                        RULE.id
                    ),
                )
                .label("adopted by mistake")
                .related(service.field, format!("lists no `{key}`"));
            if is_movable {
                let settings = view.istio.settings;
                report
                    .fix_by_setting(settings, json!({PLUGIN_NAME: settings.to_value()}))
                    .fix_by_renaming(settings, "plugins");
                is_moved = true;
            }
        }
    }
}

/// Whether the controller is known to have the plugin, and would take this Rollout with it.
fn can_move_to_plugin(canary: Canary, cx: &Context) -> bool {
    let mut lists = cx.settings.installations_of(Product::ArgoRollouts).map(|argo| &argo.plugins).peekable();
    let needs_more = canary.0.get("pingPong").exists() || canary.steps_of("setMirrorRoute").next().is_some();
    lists.peek().is_some()
        && lists.all(|plugins| plugins.iter().flatten().any(|(_, name)| name == PLUGIN_NAME))
        && canary.router("plugins").is_none()
        && (!needs_more || cx.argo_has(Behaviour::PluginMirrorRoutes))
}
