//! Checks that the rules of several routers use.

use crate::model::rollout::POD_HASH_LABEL;
use crate::model::selector::unmatched_labels;
use crate::routers::{Profile, Role};
use crate::rules::prelude::*;
use crate::wording::{closest, quoted_list};

/// Reports a setting that has both its singular and its plural form, or neither.
pub(in crate::rules) fn require_one_form<'a>(
    settings: Node<'a>,
    one: &'a str,
    many: &'a str,
    cx: &mut Context<'a>,
) {
    let (single, list) = (settings.get(one), settings.get(many));
    let is_plugin = settings.parent().key() == Some("plugins");
    let outcome = if is_plugin { "no weight can be set" } else { "the Rollout will be rejected" };
    match (single.is_map() || single.text().is_some(), !list.is_empty()) {
        (true, true) if !is_plugin => {
            cx.report(
                single,
                format!("both `{one}` and `{many}` are set, so the Rollout will be rejected"),
                format!("move this into `{many}`"),
            )
            .related(list, "also set");
        }
        (false, false) => {
            cx.report(
                settings,
                format!("neither `{one}` nor `{many}` is set, so {outcome}"),
                "set one of them",
            );
        }
        _ => {}
    }
}

/// Reports an empty name, as a chart leaves for an unset value. The schema catches a missing one.
pub(in crate::rules) fn require_name(field: Node, what: &str, cx: &mut Context) {
    if field.str() == Some("") {
        let key = field.key().unwrap_or_default();
        cx.report(field, format!("`{key}` is empty, so no weight can be set"), format!("name {what}"));
    }
}

/// Reports a setting that the schema lets be missing although the router cannot work without it.
pub(in crate::rules) fn require_setting(field: Node, what: &str, cx: &mut Context) {
    if !field.exists() {
        let key = field.key().unwrap_or_default();
        cx.report(
            field,
            format!("`{key}` is missing, so no weight can be set"),
            format!("add it, to name {what}"),
        );
    }
}

/// Reports each Ingress of a router that has no path to the Service or action that `wanted` names.
pub(in crate::rules) fn require_path_to<'a>(wanted: Node<'a>, router: &Profile, cx: &mut Context<'a>) {
    let Some(name) = wanted.text() else { return };
    for (field, ingress) in cx.ingresses_of(router) {
        if ingress.backends_to(name).next().is_some() {
            continue;
        }
        let routed = ingress.backends().filter_map(|backend| backend.service().text()).into_set();
        let help = if ingress.default_backend().service().text() == Some(name) {
            format!("add a rule with a path to `{name}`; the default backend does not count")
        } else {
            format!("route a path to `{name}`; the paths now go to {}", quoted_list(routed))
        };
        cx.report(
            field,
            format!("{} has no path to `{name}`, so the Rollout will be rejected", ingress.0),
            help,
        )
        .related(ingress.0.at("spec.rules"), format!("no backend here is `{name}`"))
        .related(wanted, "the backend that the controller looks for");
    }
}

/// Suggests the nearest of `candidates`, or else gives `advice`.
pub(in crate::rules) fn suggest<'a>(
    word: &str,
    candidates: impl Iterator<Item = &'a str>,
    advice: String,
) -> String {
    closest(word, candidates).map_or(advice, |name| format!("did you mean `{name}`?"))
}

/// The first of the `wanted` labels that the pods of one side will not have.
pub(in crate::rules) fn label_lacking<'a>(
    wanted: Node<'a>,
    side: Role,
    canary: Canary,
    template: Node,
) -> Option<Node<'a>> {
    let added =
        canary.0.at(if side == Role::Stable { "stableMetadata.labels" } else { "canaryMetadata.labels" });
    unmatched_labels(wanted, template.at("metadata.labels")).find(|label| {
        let key = label.key().unwrap_or_default();
        // The controller, the mesh or the node gives an endpoint these.
        let comes_later = key == POD_HASH_LABEL
            || key.contains("istio.io/")
            || key.starts_with("topology.")
            || key.starts_with("kubernetes.io/");
        !comes_later && added.find(key).map(Node::text) != Some(label.text())
    })
}
