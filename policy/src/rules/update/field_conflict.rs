use super::prelude::*;
use crate::apply::managers::Method;
use crate::apply::place::Place;
use crate::model::deployer::Tool;
use crate::wording::quoted_list;

pub(super) const RULE: Rule = Rule {
    id: "update/field-conflict",
    severity: Severity::Error,
    summary: "Helm 4 would change a field that another manager owns",
    why: "Helm 4 uses server-side apply. Unlike Argo CD and Flux, it does not force conflicts. Argo \
          Rollouts and Flagger own the weights and selectors that they write, and an autoscaler owns \
          `replicas`. `helm upgrade` fails whenever the chart has a different value.\n\n\
          A list of routes is owned as a whole, and so is a Service's selector.",
    bad: "
# Helm applied this, and an autoscaler has since set replicas: 7.
spec:
  replicas: 3
  minReadySeconds: 10
",
    good: "
spec:
  minReadySeconds: 10
",
    subjects: &[],
    check,
};

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let Some(update) = Update::of(subject, cx) else { return };
    let prediction = &update.prediction;
    // A release that Helm 3 installed stays client-side, so Helm must have applied the object before.
    let managers = &prediction.managers;
    let is_applied_by_helm = managers.name.as_deref().and_then(Tool::of_manager) == Some(Tool::Helm)
        && managers.method == Method::ServerSide
        && managers.previous.is_some();
    if !is_applied_by_helm || prediction.tool != Some(Tool::Helm) {
        return;
    }
    update.walk(&prediction.manifest, &prediction.old, &mut |sent, live, place| {
        let owners = place.owners();
        if owners.is_empty() || sent.is_null() || sent == live {
            return false;
        }
        if !place.schema.is_atomic(sent) {
            return true;
        }
        if !prediction.marks.iter().any(|mark| mark.pointer == place.pointer) {
            let problem =
                format!("`{}` is owned by {} and Helm does not force", place.name, quoted_list(owners));
            update.refuse(cx, update.locate_as_written(&place.pointer), &problem, help(sent, place));
        }
        false
    });
}

fn help(sent: &Value, place: &Place) -> &'static str {
    // A client-side upgrade patches only what the chart changed in a custom resource, and merges a map by key.
    if (sent.is_array() && !place.schema.is_native()) || sent.is_object() {
        "upgrade with `--server-side=false`; or use `--force-conflicts`, which restores the chart's value"
    } else {
        "remove the field from the chart; or upgrade with `--force-conflicts`, which restores the \
         chart's value"
    }
}
