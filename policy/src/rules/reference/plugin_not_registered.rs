use crate::controllers::{CONFIG_NAME, METRIC_PLUGINS, ROUTER_PLUGINS, STEP_PLUGINS};
use crate::rules::analysis::runs;
use crate::rules::prelude::*;
use crate::settings::Product;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "reference/plugin-not-registered",
    severity: Severity::Error,
    summary: "A Rollout needs a plugin that its controller does not have",
    why: "Argo Rollouts loads only the plugins that the ConfigMap `argo-rollouts-config` lists at startup. \
          A release stalls on a router or step plugin that is not listed. An analysis with an unlisted \
          metric plugin ends in an error.\n\n\
          This is checked only if that ConfigMap is in the input or the live state.",
    bad: "
# The controller's only step plugin is example/gate.
- plugin: {name: example/approval}
",
    good: "
- plugin: {name: example/gate}
",
    subjects: &[Kind::ROLLOUT],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let lists = cx.settings.installations_of(Product::ArgoRollouts).map(|argo| argo.plugins.as_ref());
    let Some(lists) = lists.collect::<Option<Vec<_>>>().filter(|lists| !lists.is_empty()) else { return };
    if cx.settings.argo.is_none() {
        return;
    }
    for Use { list, name, field, via } in uses(subject, cx) {
        let plugins = lists.iter().copied().flatten();
        let registered = plugins.filter(|(key, _)| key == list).map(|(_, name)| name.as_str());
        if registered.clone().any(|registered| registered == name) {
            continue;
        }
        let help = match closest(name, registered) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => {
                format!("add it to `{list}` in the ConfigMap `{CONFIG_NAME}`, and restart the controller")
            }
        };
        let outcome =
            if via.is_some() { "this analysis will end in an error" } else { "a release will stall" };
        let report = cx.report(
            via.unwrap_or(field),
            format!("Argo Rollouts has no plugin `{name}`, so {outcome}"),
            help,
        );
        if via.is_some() {
            report.related(field, "needs the plugin");
        }
    }
}

struct Use<'a> {
    /// The key of the ConfigMap that must list it.
    list: &'static str,
    name: &'a str,
    field: Node<'a>,
    /// The Rollout's `templateName` that leads to a metric plugin.
    via: Option<Node<'a>>,
}

fn uses<'a>(subject: Object<'a>, cx: &Context<'a>) -> Vec<Use<'a>> {
    let keys = |list, plugins: Node<'a>, via| {
        plugins.fields().map(move |(name, field)| Use { list, name, field, via })
    };
    let mut uses = Vec::new();
    if let Some(canary) = Canary::of(subject) {
        uses.extend(keys(ROUTER_PLUGINS, canary.0.at("trafficRouting.plugins"), None));
        for field in canary.steps_of("plugin").map(|plugin| plugin.get("name")) {
            uses.extend(field.text().map(|name| Use { list: STEP_PLUGINS, name, field, via: None }));
        }
    }
    for (via, metric) in runs::all(subject, cx).iter().flat_map(|run| run.merged("metrics")) {
        uses.extend(keys(METRIC_PLUGINS, metric.at("provider.plugin"), Some(via)));
    }
    uses
}
