use super::shared::require_choice;
use crate::model::rollout::REJECTED;
use crate::rules::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "rollout/invalid-workload-ref",
    severity: Severity::Error,
    summary: "`workloadRef` names an unsupported kind, or is set together with `template`",
    why: "`workloadRef` can name an `apps/v1` Deployment or ReplicaSet, or a `v1` PodTemplate. The Rollout \
          must then have no `template`.\n\n\
          `scaleDown` is case-sensitive. An unknown value leaves the Deployment running.",
    bad: "
workloadRef:
  apiVersion: apps/v1
  kind: StatefulSet
  name: checkout
",
    good: "
workloadRef:
  apiVersion: apps/v1
  kind: Deployment
  name: checkout
",
    subjects: &[Kind::ROLLOUT],
    check,
};

const SUPPORTED: [(Kind, &str); 3] =
    [(Kind::DEPLOYMENT, "apps/v1"), (Kind::REPLICA_SET, "apps/v1"), (Kind::POD_TEMPLATE, "v1")];

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    let reference = subject.at("spec.workloadRef");
    if !reference.is_map() {
        return;
    }
    check_kind(reference, cx);
    let effect = "so the Deployment is never scaled down";
    require_choice(
        cx,
        reference.get("scaleDown"),
        &["never", "onsuccess", "progressively"],
        effect,
        Severity::Error,
    );

    // The controller looks only at the metadata to see whether there is a template.
    let template = subject.at("spec.template");
    let help = "remove `template`, or remove `workloadRef`";
    if !template.at("metadata.labels").is_empty() || !template.at("metadata.annotations").is_empty() {
        cx.report(template, format!("both `template` and `workloadRef` are set, {REJECTED}"), help)
            .related(reference, "also gives a pod template");
    } else if !template.at("spec.containers").is_empty() {
        cx.report(template, "`template` is ignored; `workloadRef` replaces it", help)
            .related(reference, "the pods come from here")
            .severity(Severity::Warning);
    }
}

fn check_kind(reference: Node, cx: &mut Context) {
    let (api_version, kind) = (reference.get("apiVersion"), reference.get("kind"));
    let (Some(written_version), Some(name)) = (api_version.text(), kind.text()) else { return };
    let Some((meant, version)) =
        SUPPORTED.iter().find(|(supported, _)| supported.name.eq_ignore_ascii_case(name))
    else {
        let message = format!("a Rollout cannot take its pods from a `{name}`, {REJECTED}");
        cx.report(kind, message, "name a Deployment, a ReplicaSet or a PodTemplate");
        return;
    };
    for (field, written, right) in [(kind, name, meant.name), (api_version, written_version, *version)] {
        if written != right {
            cx.report(
                field,
                format!("there is no `{name}` in `{written_version}`, {REJECTED}"),
                format!("write `{right}`"),
            )
            .fix_by_setting(field, right);
        }
    }
}
