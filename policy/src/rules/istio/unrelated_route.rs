use serde_json::json;

use super::view::{View, reading_of};
use crate::routers::istio::{PLUGIN_NAME, Protocol};
use crate::rules::prelude::*;
use crate::settings::Product;

pub(super) const RULE: Rule = Rule {
    id: "istio/unrelated-route",
    severity: Severity::Error,
    summary: "Argo Rollouts will take over an unrelated route of the VirtualService",
    why: "Your configuration is valid, and the bug is in Argo Rollouts. Since 1.4.0, if `tcpRoutes` is not \
          set, it takes over the VirtualService's first tcp route. It finds no stable and canary \
          destination there, and rejects the Rollout. It does the same with tls routes since 1.1.0, and \
          with http routes if `routes` is not set. An empty list counts as not set.\n\n\
          There are three fixes:\n\n\
          - Move the route to its own VirtualService.\n\
          - Move the `istio` block under `plugins`, as `rollguard/istio`. That router leaves other routes \
          alone. `--fix` makes this edit if the controller has the plugin.\n\
          - Add a route on an unused port, with the stable and the canary destination, and list that port.",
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
                "change the wrong weights"
            } else {
                "reject the Rollout"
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
                        "Argo Rollouts will {outcome} because of this unrelated {protocol} route; it \
                         takes over the first {protocol} route when `{key}` is not set{since}"
                    ),
                    format!(
                        "move this route to its own VirtualService; or move the `istio` block under \
                         `plugins`, as `{PLUGIN_NAME}`; for more, run `rollguard explain {}`",
                        RULE.id
                    ),
                )
                .label("not the Rollout's route")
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
