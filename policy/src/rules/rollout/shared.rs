//! Checks that rules about Rollouts, experiments and analyses have in common.

use std::collections::BTreeMap;

use crate::model::duration;
use crate::rules::conformance::report_objection;
use crate::rules::prelude::*;
use crate::rules::spelling::has_slip;
use crate::server;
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
        cx.report(field, format!("`{value}` is not a valid `{key}`, {effect}"), help).severity(severity);
    if let Some(meant) = meant.filter(|meant| meant.eq_ignore_ascii_case(value)) {
        report.fix_by_setting(field, meant);
    }
}

/// Reports a field whose `text` is not a duration. `effect` ends the message.
pub fn report_duration(cx: &mut Context, field: Node, text: &str, effect: &str) {
    let report =
        cx.report(field, format!("`{text}` is not a valid duration, {effect}"), duration::advice(text));
    if let Some(respelled) = duration::respelled(text) {
        report.fix_by_setting(field, respelled);
    }
}

/// Reports each part of a label selector that is malformed or that a pod template does not meet.
/// `labels` is the template's, if known; `effect` ends the messages.
pub fn check_selector<'a>(cx: &mut Context, selector: Node<'a>, labels: Option<Node<'a>>, effect: &str) {
    if !has_slip(selector, "matchLabels") {
        for objection in server::to_selector(selector, labels) {
            report_objection(objection, effect, cx);
        }
    }
}
