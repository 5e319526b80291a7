//! Builds one Application from the template and one element's parameters.

use serde_json::{Value, json};

use super::json::{self, Object};
use super::template::Templates;

/// The Application's name, and the Application.
pub(super) fn build(
    set: &Value,
    generator: &Value,
    parameters: &Object,
    templates: &Templates,
) -> Result<(String, Value), String> {
    let own = json::entries(generator).find_map(|(_, body)| body.get("template")).unwrap_or(&Value::Null);
    templates.budget.spend_on(own)?;
    templates.budget.spend_on(&set["spec"]["template"])?;
    let mut template = set["spec"]["template"].clone();
    json::override_with_nonempty(&mut template, own);

    let scope = templates.scope(parameters);
    let mut application = scope.fill(&template)?;
    if let Some(patch) = set["spec"]["templatePatch"].as_str() {
        let patch = templates.repository.parse_yaml(&scope.text(patch)?);
        let patch = patch.map_err(|error| format!("`templatePatch` is not valid YAML: {error}"))?;
        templates.budget.spend_on(&patch)?;
        apply_patch(&mut application, &patch)?;
    }

    let (Some(mut metadata), Some(spec)) =
        (application["metadata"].as_object().cloned(), application["spec"].as_object())
    else {
        return Err("the template needs `metadata` and `spec`".into());
    };
    let name = json::text(&application["metadata"]["name"]).to_owned();
    if name.is_empty() {
        return Err("the template gives the Application no name".into());
    }
    metadata.remove("namespace");
    metadata
        .extend(set["metadata"].get("namespace").map(|namespace| ("namespace".into(), namespace.clone())));
    let application = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec});
    Ok((name, application))
}

fn apply_patch(application: &mut Value, patch: &Value) -> Result<(), String> {
    match patch {
        Value::Null => return Ok(()),
        Value::Object(_) => {}
        _ => return Err("`templatePatch` is not a mapping".into()),
    }
    // Argo CD does not let the patch move an Application to another project.
    let project = json!({"spec": {"project": application["spec"]["project"]}});
    json::merge_patch(application, patch);
    json::merge_patch(application, &project);
    Ok(())
}
