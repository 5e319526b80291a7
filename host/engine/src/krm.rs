//! A KRM function that validates: a ResourceList in, the same with results out.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use rollguard_manifests::{Layout, Manifest};
use rollguard_runtime::validate::Severity;
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::check::{Checker, Diagnostic, Report};
use crate::config::Config;
use crate::report::{inert, severity_name, to_yaml};

/// What the function gives back.
pub struct Answer {
    /// For standard output; empty if the list could not be read.
    pub list: String,
    pub report: Report,
}

/// The `data` or `spec` of the function's config. A ConfigMap can hold only strings.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Settings {
    argo_version: Option<String>,
    namespace: Option<String>,
}

/// The fields of a ResourceList, each as JSON text.
type Fields = BTreeMap<String, Box<RawValue>>;

/// Checks the ResourceList in `text`. Its `functionConfig` outranks `config`.
pub fn run(text: &str, mut config: Config) -> Result<Answer> {
    let mut input = rollguard_manifests::parse("<stdin>", text.to_owned());
    let unjudged =
        |list: &str, errors| Answer { list: list.to_owned(), report: Report { errors, ..Report::default() } };
    if !input.errors.is_empty() {
        return Ok(unjudged("", input.errors));
    }
    let items = std::mem::take(&mut input.manifests);
    let Some(layout) = items.first().and_then(|item| item.layout()) else {
        ensure!(!text.trim().is_empty(), "standard input is empty, and should hold a ResourceList");
        return Ok(unjudged(text, Vec::new()));
    };
    let list = resource_list(&layout)?;
    let is_in_list = |item: &Manifest| item.layout().is_some_and(|other| other.offset == layout.offset);
    ensure!(items.iter().all(|item| is_in_list(item)), "standard input holds more than one document");

    let Settings { argo_version, namespace } = settings(&list).context("functionConfig")?;
    config.argo_version = argo_version.or(config.argo_version);
    config.namespace = namespace;
    input.manifests = rollguard_manifests::as_built(&items);
    let report = Checker::new(&config)?.check(&input);
    let results = report.diagnostics.iter().map(result).collect();
    Ok(Answer { list: with_results(text, &layout, list, results)?, report })
}

fn resource_list(Layout { tree, .. }: &Layout) -> Result<Fields> {
    let is_list = |root: &u32| {
        let kind = tree.field(*root, "kind").and_then(|kind| tree.scalar(kind.value));
        matches!(kind, Some("\"ResourceList\"" | "\"List\""))
    };
    match tree.root().filter(is_list) {
        Some(root) => Ok(serde_json::from_str(&tree.to_json(root))?),
        None => bail!("standard input is not a ResourceList; for plain manifests use `rollguard check -`"),
    }
}

fn settings(list: &Fields) -> Result<Settings> {
    let config: Value =
        list.get("functionConfig").map_or(Ok(Value::Null), |raw| serde_json::from_str(raw.get()))?;
    let section = [&config["data"], &config["spec"]].into_iter().find(|section| !section.is_null());
    Ok(section.map(Settings::deserialize).transpose()?.unwrap_or_default())
}

/// The list with `new` added to its results. Block YAML is only appended to, which keeps its comments.
fn with_results(text: &str, layout: &Layout, mut list: Fields, new: Vec<Value>) -> Result<String> {
    if new.is_empty() {
        return Ok(if layout.file.is_json { inert(text) } else { text.to_owned() });
    }
    let is_block_at_margin = text.lines().any(|line| line.starts_with("items:"));
    let items_start = layout.offset + layout.tree.span(layout.root).start;
    let has_end_marker =
        text[items_start..].lines().any(|line| line.starts_with("---") || line.starts_with("..."));
    let is_json = text.trim_start().starts_with('{');
    if is_block_at_margin
        && !is_json
        && !has_end_marker
        && text.ends_with('\n')
        && !list.contains_key("results")
    {
        return Ok(format!("{text}{}", inert(&to_yaml(&json!({"results": new})))));
    }
    let earlier = list.get("results").and_then(|raw| serde_json::from_str::<Vec<Value>>(raw.get()).ok());
    list.insert("results".to_owned(), to_raw_value(&[earlier.unwrap_or_default(), new].concat())?);
    Ok(inert(&serde_json::to_string(&list)?) + "\n")
}

fn result(found: &Diagnostic) -> Value {
    let (manifest, id) = (&found.place.manifest, &found.place.manifest.written().id);
    let severity = if found.severity == Severity::Note { "info" } else { severity_name(found.severity) };
    let mut result = json!({
        "message": format!("{}: {}", found.rule, found.message),
        "severity": severity,
        "resourceRef": {"apiVersion": id.api_version, "kind": id.kind, "name": id.name},
        "tags": {"rule": found.rule, "help": found.help},
    });
    if let Some(namespace) = &id.namespace {
        result["resourceRef"]["namespace"] = namespace.as_str().into();
    }
    if !found.place.path.is_empty() {
        result["field"] = json!({"path": dotted(&found.place.path)});
    }
    if let Some(path) = annotation(manifest, "path") {
        let index = annotation(manifest, "index").and_then(|index| index.parse::<u32>().ok());
        result["file"] = json!({"path": path, "index": index.unwrap_or(0)});
    }
    result
}

/// One of the annotations in which the orchestrator says where an item came from.
fn annotation(item: &Manifest, name: &str) -> Option<String> {
    let Layout { tree, root, .. } = item.layout()?;
    let annotations = tree.field(tree.field(root, "metadata")?.value, "annotations")?.value;
    let field = |prefix| tree.field(annotations, &format!("{prefix}config.kubernetes.io/{name}"));
    serde_json::from_str(tree.scalar(field("internal.").or_else(|| field(""))?.value)?).ok()
}

/// A JSON Pointer as the field path that KRM tools print, such as `spec.steps[0].setWeight`.
fn dotted(pointer: &str) -> String {
    let step = |part: &str| match part.parse::<usize>() {
        Ok(index) => format!("[{index}]"),
        Err(_) => format!(".{}", part.replace("~1", "/").replace("~0", "~")),
    };
    pointer.split('/').skip(1).map(step).collect::<String>().trim_start_matches('.').to_owned()
}
