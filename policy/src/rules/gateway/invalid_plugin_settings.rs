use crate::routers::gateway::{Backend, PLUGIN_NAME, Plugin, RouteKind};
use crate::rules::prelude::*;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "gateway/invalid-plugin-settings",
    severity: Severity::Error,
    summary: "A Rollout's settings for the Gateway API plugin are invalid",
    why: "Argo Rollouts does not validate a plugin's settings. Nothing rejects them, and every attempt to \
          set a weight fails. The plugin needs its exact name and at least one route. It also needs \
          `pingPong`, or both `stableService` and `canaryService`.\n\n\
          An unknown key is a warning, because the plugin skips it. `maxTrafficWeight` is a note, because \
          the plugin ignores it up to 0.15.",
    bad: "
plugins:
  argoproj-labs/gatewayAPI:
    httpRoutes: [checkout]
",
    good: "
plugins:
  argoproj-labs/gatewayAPI:
    httpRoutes:
      - name: checkout
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const OTHER_SETTINGS: &[&str] =
    &["namespace", "disableInProgressLabel", "inProgressLabelKey", "inProgressLabelValue"];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(canary) = Canary::of(subject) else { return };
    let Some(plugin) = Plugin::of(canary) else { return check_name(canary, cx) };
    let is_readable = check_keys(plugin, cx);
    if is_readable && plugin.named_routes().is_empty() && plugin.selectors().next().is_none() {
        cx.report(
            plugin.settings,
            "the Gateway API plugin has no route, so no weight can be set",
            "name one with `httpRoute`, `grpcRoute`, `tcpRoute` or `tlsRoute`",
        );
    }
    for key in ["stableService", "canaryService"] {
        if !canary.0.get("pingPong").exists() && canary.0.get(key).text().is_none() {
            cx.report(
                canary.0.get(key),
                format!("the Gateway API plugin needs `{key}` to find its backends, so no weight can be set"),
                format!("set `{key}` to a Service among the route's `backendRefs`"),
            );
        }
    }
    check_total(plugin, cx);
}

fn check_total<'a>(plugin: Plugin<'a>, cx: &mut Context<'a>) {
    let field = plugin.canary.0.at("trafficRouting.maxTrafficWeight");
    match plugin.canary.max_traffic_weight() {
        100 => {}
        max if max > Backend::MAX_WEIGHT => {
            cx.report(
                field,
                format!("a route's backend cannot have a weight of {max}, so no weight can be set"),
                format!("keep `maxTrafficWeight` at or below {}", Backend::MAX_WEIGHT),
            );
        }
        max => {
            cx.report(
                field,
                format!(
                    "the Gateway API plugin may split 100, not {max}; it does so up to 0.15, and your \
                     version is not known"
                ),
                "check that the plugin supports `maxTrafficWeight`, or give each `setWeight` in percent",
            )
            .severity(Severity::Note);
        }
    }
}

fn check_name<'a>(canary: Canary<'a>, cx: &mut Context<'a>) {
    let plugins = canary.0.at("trafficRouting.plugins").fields();
    let is_near =
        |name: &str| name.replace(['-', '_'], "").to_lowercase().ends_with("argoprojlabs/gatewayapi");
    for (name, settings) in
        plugins.filter(|(name, _)| is_near(name) || name.eq_ignore_ascii_case("gatewayAPI"))
    {
        cx.report(
            settings,
            format!("the Gateway API plugin reads no settings from `{name}`, so no weight can be set"),
            format!("name it `{PLUGIN_NAME}`, here and in the controller's ConfigMap"),
        );
    }
}

/// Reports settings that are misspelt or have the wrong shape, and returns whether all can be read.
fn check_keys<'a>(plugin: Plugin<'a>, cx: &mut Context<'a>) -> bool {
    let route_settings = RouteKind::ALL.into_iter().flat_map(|of| [of.one, of.several, of.selector]);
    let known = route_settings.chain(OTHER_SETTINGS.iter().copied());
    let mut is_readable = true;
    for (key, value) in plugin.settings.fields().filter(|(_, value)| value.exists()) {
        let is = |setting: &str| key.eq_ignore_ascii_case(setting);
        let is_named = |item: Node| {
            item.fields().any(|(key, name)| key.eq_ignore_ascii_case("name") && name.text().is_some())
        };
        let wanted = RouteKind::ALL.into_iter().find_map(|of| match () {
            () if is(of.one) && value.str().is_none() => Some("the name of one route"),
            () if is(of.several) && !(value.is_list() && value.items().all(is_named)) => {
                Some("a list of items like `- name: checkout`")
            }
            () if is(of.selector) && !is_label_selector(value) => Some("`matchLabels` or `matchExpressions`"),
            () => None,
        });
        if let Some(wanted) = wanted {
            is_readable = false;
            cx.report(
                value,
                format!("the Gateway API plugin cannot read `{key}`, so it will not find your routes"),
                format!("`{key}` takes {wanted}"),
            );
        } else if !known.clone().any(is)
            && let Some(meant) = closest(key, known.clone())
        {
            let message = format!("the Gateway API plugin has no setting `{key}`, so it will be skipped");
            cx.report(value, message, format!("did you mean `{meant}`?")).severity(Severity::Warning);
        }
    }
    is_readable
}

/// Bare labels decode to the empty selector, which chooses every route of the namespace.
fn is_label_selector(value: Node) -> bool {
    let is_part =
        |key: &str| key.eq_ignore_ascii_case("matchLabels") || key.eq_ignore_ascii_case("matchExpressions");
    value.is_map() && value.fields().all(|(key, _)| is_part(key))
}
