//! Checks that rules about Rollouts, experiments and analyses have in common.

use std::collections::BTreeMap;

use crate::model::{duration, selector};
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;
use crate::wording::{closest, quoted_list};

/// Each string that has come up before, after the first of its kind.
pub fn repeats<'a>(names: impl IntoIterator<Item = Node<'a>>) -> Vec<(Node<'a>, Node<'a>)> {
    let mut seen = BTreeMap::new();
    let repeat = |name: Node<'a>| {
        let first = *seen.entry(name.text()?).or_insert(name);
        (!first.is(name)).then_some((first, name))
    };
    names.into_iter().filter_map(repeat).collect()
}

/// The containers of a pod template, init containers included.
pub fn containers(template: Node) -> impl Iterator<Item = Node> + Clone {
    template.at("spec.containers").items().chain(template.at("spec.initContainers").items())
}

/// The probes that must pass before a container is ready.
pub fn gating_probes(container: Node) -> [Node; 2] {
    ["readinessProbe", "startupProbe"].map(|probe| container.get(probe))
}

/// The `initialDelaySeconds` that keeps a pod unready for longest.
pub fn longest_probe_delay(template: Node) -> Option<Node> {
    let probes = template.at("spec.containers").items().flat_map(gating_probes);
    probes.map(|probe| probe.get("initialDelaySeconds")).max_by_key(|delay| delay.int())
}

/// Reports a string that is none of `choices`. `effect` ends the message.
pub fn require_choice(cx: &mut Context, field: Node, choices: &[&str], effect: &str, severity: Severity) {
    let Some(value) = field.rendered().filter(|value| !value.is_empty() && !choices.contains(value)) else {
        return;
    };
    let key = field.key().unwrap_or_default();
    let meant = closest(value, choices.iter().copied());
    let help = match meant {
        Some(meant) => format!("write `{meant}`"),
        None => format!("the choices are {}", quoted_list(choices)),
    };
    let report =
        cx.report(field, format!("`{value}` is not a value of `{key}`, {effect}"), help).severity(severity);
    if let Some(meant) = meant.filter(|meant| meant.eq_ignore_ascii_case(value)) {
        report.fix_by_setting(field, meant);
    }
}

/// Reports a field whose `text` is not a duration. `effect` ends the message.
pub fn report_duration(cx: &mut Context, field: Node, text: &str, effect: &str) {
    let report = cx.report(field, format!("`{text}` is not a duration, {effect}"), duration::advice(text));
    if let Some(respelled) = duration::respelled(text) {
        report.fix_by_setting(field, respelled);
    }
}

/// Reports each part of a label selector that is malformed or that a pod template does not meet.
/// `labels` is the template's, if known; `effect` ends the messages.
pub fn check_selector(cx: &mut Context, selector: Node, labels: Option<Node>, effect: &str) {
    if selector.get("matchLabels").is_empty() && selector.get("matchExpressions").is_empty() {
        let help = "list the labels of the pod template under `matchLabels`";
        if selector.is_map() && !has_slip(selector, "matchLabels") {
            cx.report(selector, format!("the selector is empty, {effect}"), help);
        }
        return;
    }
    let mut malformed = false;
    for expression in selector.get("matchExpressions").items() {
        malformed |= !check_expression(cx, expression, effect);
    }
    let Some(labels) = labels.filter(|_| !malformed) else { return };
    for unmet in selector::unmet_requirements(selector, labels) {
        let wanted = match unmet.key() {
            Some(key) => format!("`{key}: {unmet}`"),
            None => format!("the expression on `{}`", unmet.get("key")),
        };
        cx.report(
            unmet,
            format!("the pod template does not match {wanted} of the selector, {effect}"),
            "make the selector and the pod template's labels agree",
        )
        .related(labels, "the labels that the pods get");
    }
}

/// Whether an item of `matchExpressions` is well formed.
fn check_expression(cx: &mut Context, expression: Node, effect: &str) -> bool {
    let (operator, values) = (expression.get("operator"), expression.get("values"));
    let (fault, help) = match (operator.str(), values.is_empty()) {
        (Some("In" | "NotIn"), false) | (Some("Exists" | "DoesNotExist"), true) => return true,
        (Some("In" | "NotIn"), true) => ("needs `values`", "list at least one value"),
        (Some("Exists" | "DoesNotExist"), false) => {
            ("takes no `values`", "remove `values`, or use `In` or `NotIn`")
        }
        _ => {
            require_choice(cx, operator, &["In", "NotIn", "Exists", "DoesNotExist"], effect, Severity::Error);
            return false;
        }
    };
    cx.report(values, format!("operator `{operator}` {fault}, {effect}"), help);
    false
}
