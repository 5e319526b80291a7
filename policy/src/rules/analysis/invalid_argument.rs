use crate::model::analysis::Call;
use crate::rules::prelude::*;
use crate::rules::rollout::shared::require_choice;
use crate::wording::closest;

pub(super) const RULE: Rule = Rule {
    id: "analysis/invalid-argument",
    severity: Severity::Error,
    summary: "An argument's `valueFrom` cannot be resolved",
    why: "A `fieldRef` reads the Rollout, not its pods. An invalid path stops the analysis. A label that \
          the Rollout lacks gives an empty string, and so does an unknown `podTemplateHashValue`. The \
          query then measures the wrong pods, or none.",
    bad: "
valueFrom:
  fieldRef: {fieldPath: metadata.labels.app}
",
    good: r#"
valueFrom:
  fieldRef: {fieldPath: "metadata.labels['app']"}
"#,
    subjects: &[Kind::ROLLOUT, Kind::ANALYSIS_TEMPLATE, Kind::CLUSTER_ANALYSIS_TEMPLATE],
    check,
};

const CANNOT_START: &str = "so the analysis cannot start";

fn check<'a>(subject: Object<'a>, cx: &mut Context<'a>) {
    for arg in subject
        .at("spec.args")
        .items()
        .filter(|arg| arg.get("value").exists() && arg.get("valueFrom").exists())
    {
        let message = format!(
            "argument `{}` has both `value` and `valueFrom`, so a Rollout that waits for this analysis is rejected",
            arg.get("name")
        );
        cx.report(arg.get("valueFrom"), message, "keep one of them");
    }
    for source in Call::all(subject).into_iter().flat_map(Call::args).map(|arg| arg.get("valueFrom")) {
        require_choice(
            cx,
            source.get("podTemplateHashValue"),
            &["Latest", "Stable"],
            "so the argument is empty",
            Severity::Error,
        );
        let field = source.at("fieldRef.fieldPath");
        match field.rendered() {
            Some(path) if path.starts_with("metadata") => check_metadata_path(field, path, cx),
            Some(path) if cx.argo_lacks(Behaviour::FieldRefBeyondMetadata) => {
                let message = format!(
                    "Argo Rollouts before {} cannot read `{path}`, only `metadata`, {CANNOT_START}",
                    Behaviour::FieldRefBeyondMetadata.since()
                );
                cx.report(field, message, "pass a `value`, or upgrade");
            }
            // The status is filled in later.
            Some(path) if !path.starts_with("status") => check_spec_path(field, path, cx),
            _ => {}
        }
    }
}

/// These paths follow the Downward API.
fn check_metadata_path(field: Node, path: &str, cx: &mut Context) {
    let name = path.strip_prefix("metadata.").unwrap_or_default();
    if ["name", "namespace", "uid", "labels", "annotations"].contains(&name) {
        return;
    }
    let subscript = name.strip_suffix("']").and_then(|name| name.split_once("['"));
    if let Some((map @ ("labels" | "annotations"), key)) = subscript {
        let given = field.object().metadata().get(map);
        let is_added_later =
            key == "app.kubernetes.io/instance" || key.contains("argoproj.io/") || key.contains("fluxcd.io/");
        if given.find(key).is_none() && !is_added_later {
            let help = match closest(key, given.fields().map(|(key, _)| key)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("add it to the Rollout's own `metadata.{map}`; the pod template is not read"),
            };
            cx.report(
                field,
                format!("the Rollout has no `{key}` in its {map}, so the argument is empty"),
                help,
            )
            .severity(Severity::Warning);
        }
        return;
    }
    let message = format!("`{path}` is not a path that a `fieldRef` can read, {CANNOT_START}");
    match ["labels", "annotations"].into_iter().find_map(|map| Some((map, name.strip_prefix(map)?))) {
        Some((map, key)) => {
            let meant = format!("metadata.{map}['{}']", key.trim_matches(['.', '[', ']', '"', '\'']));
            cx.report(field, message, format!("write `{meant}`")).fix_by_setting(field, meant)
        }
        None => cx.report(
            field,
            message,
            "use `metadata.name`, `.namespace`, `.uid`, `.labels['key']` or `.annotations['key']`",
        ),
    };
}

/// These paths are keys and indexes between dots or brackets, with no quoting.
fn check_spec_path(field: Node, path: &str, cx: &mut Context) {
    let mut parts = path.split(['.', '[', ']']).filter(|part| !part.is_empty());
    let found = parts.try_fold(field.object().root(), |node, part| {
        node.find(part).or_else(|| node.items().nth(part.parse().ok()?))
    });
    match found.and_then(Node::present) {
        Some(value) if value.is_map() || value.is_list() => {
            cx.report(
                field,
                format!("`{path}` is not a single value, {CANNOT_START}"),
                "extend the path until it reaches a string or a number",
            );
        }
        // The controller or an autoscaler sets it.
        None if path != "spec.replicas" => {
            cx.report(
                field,
                format!("the Rollout has nothing at `{path}`, so the argument is empty or the analysis cannot start"),
                "separate keys and indexes with dots, as in `spec.template.spec.containers.0.image`",
            )
            .severity(Severity::Warning);
        }
        _ => {}
    }
}
