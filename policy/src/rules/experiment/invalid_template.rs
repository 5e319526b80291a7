use crate::model::analysis::Experiment;
use crate::model::selector::unmatched_labels;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::{check_selector, repeats, require_choice};

pub(super) const RULE: Rule = Rule {
    id: "experiment/invalid-template",
    severity: Severity::Error,
    summary: "An experiment's template cannot create a ReplicaSet",
    why: "Each template needs a unique name and a selector that matches its pods. In a step it also needs \
          a `specRef` of `stable` or `canary`. The Rollout's validation checks none of this. The release \
          reaches the step, and then stops or is aborted.",
    bad: "
templates:
  - {name: baseline, specRef: baseline}
",
    good: "
templates:
  - {name: baseline, specRef: stable}
",
    subjects: &[Kind::ROLLOUT, Kind::EXPERIMENT],
    check,
};

const CANNOT_START: &str = "so the experiment cannot start";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for experiment in Experiment::all(subject) {
        for (first, again) in repeats(experiment.templates().map(|template| template.get("name"))) {
            cx.report(again, format!("two templates are named `{again}`, {CANNOT_START}"), "rename one")
                .related(first, "the first");
        }
        for template in experiment.templates() {
            check_name_and_numbers(template, cx);
            if experiment.is_step() {
                check_in_step(template, cx);
            } else {
                check_in_object(template, cx);
            }
        }
    }
}

fn check_name_and_numbers(template: Node, cx: &mut Context) {
    let name = template.get("name");
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '.';
    if name.rendered().is_some_and(|name| !name.chars().all(is_allowed)) {
        let message = format!("`{name}` cannot be part of a ReplicaSet's name, {CANNOT_START}");
        cx.report(name, message, "use lower-case letters, digits and `-`");
    }
    for key in ["replicas", "weight"] {
        if let Some(number @ ..0) = template.get(key).int() {
            cx.report(template.get(key), format!("`{key}` is {number}, {CANNOT_START}"), "use 0 or more");
        }
    }
}

fn check_in_step<'a>(template: Node<'a>, cx: &mut Context<'a>) {
    require_choice(
        cx,
        template.get("specRef"),
        &["stable", "canary"],
        "so the release stops at this step",
        Severity::Error,
    );
    let Some(selector) = template.get("selector").present() else { return };
    check_selector(cx, selector, None, CANNOT_START);

    // The step's labels are laid over both the pods and the selector, and the pods may have role labels.
    let rollout = Rollout(template.object());
    let Some(labels) = cx.pod_template(rollout).map(|pods| pods.at("metadata.labels")) else { return };
    let is_added = |key| {
        rollout.role_labels().chain([template.at("metadata.labels")]).any(|added| added.find(key).is_some())
    };
    for unmet in unmatched_labels(selector.get("matchLabels"), labels) {
        if let Some(key) = unmet.key().filter(|key| !is_added(key)) {
            let message = format!("the experiment's pods will not have `{key}: {unmet}`, {CANNOT_START}");
            cx.report(unmet, message, "add the label under this template's `metadata.labels`")
                .related(labels, "the labels that the pods get");
        }
    }
}

fn check_in_object(template: Node, cx: &mut Context) {
    let pods = template.get("template").present();
    if let Some(selector) = template.get("selector").present() {
        check_selector(cx, selector, pods.map(|pods| pods.at("metadata.labels")), CANNOT_START);
    }
    let deadline = template.object().at("spec.progressDeadlineSeconds").int().unwrap_or(600);
    let ready = template.get("minReadySeconds");
    if ready.int().is_some_and(|ready| ready > deadline) {
        let message =
            format!("`minReadySeconds` exceeds the progress deadline of {deadline}s, {CANNOT_START}");
        cx.report(ready, message, format!("set `progressDeadlineSeconds` well above {ready}"));
    }
}
