//! The objects that kustomize gives a KRM function.
//!
//! They have their prefix and suffix by then. The hashes, and the references to new names, come later.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::{Kustomization, file_in};
use crate::json::{items, scalar_text};
use crate::render::{Ledger, Program};
use crate::repository::Repository;
use crate::target::{Rename, Target};
use crate::{Manifest, Manifests, Options};

const ANNOTATIONS: &str = "/metadata/annotations/internal.config.kubernetes.io~1";

/// The references that kustomize knows without `configurations`, as far as rules follow them.
const BUILT_IN: [[&str; 3]; 5] = [
    ["Service", "Ingress", "spec/rules/http/paths/backend/service/name"],
    ["Service", "Ingress", "spec/defaultBackend/service/name"],
    ["Service", "Ingress", "spec/rules/http/paths/backend/serviceName"],
    ["Deployment", "HorizontalPodAutoscaler", "spec/scaleTargetRef/name"],
    ["StatefulSet", "HorizontalPodAutoscaler", "spec/scaleTargetRef/name"],
];

/// `objects` with the names and references that they will have at the end of the build.
pub fn as_built(objects: &Manifests) -> Manifests {
    let own: Vec<_> = objects.iter().map(|object| rename(object)).collect();
    if own.iter().all(Option::is_none) {
        return objects.clone();
    }
    let is_lost = |rename: &&Rename| {
        !objects
            .iter()
            .zip(&own)
            .any(|(other, own)| own.is_none() && other.id.kind == rename.kind && other.id.name == rename.from)
    };
    let target = Arc::new(Target::default());
    let Some(fields) = references() else {
        // Which references will follow is unknown, so under the old names all of them hold.
        let revert = |(object, own): (_, &Option<Rename>)| {
            let edit = |object: &mut Value| {
                own.iter().for_each(|own| object["metadata"]["name"] = own.from.as_str().into())
            };
            target.place(object, &Arc::default(), Some(&edit))
        };
        return objects.iter().zip(&own).map(revert).collect();
    };
    let renames: Arc<[Rename]> = own.iter().flatten().filter(is_lost).cloned().collect();
    let finish = |(object, own): (&Arc<Manifest>, &Option<Rename>)| {
        let edit = |value: &mut Value| {
            own.iter().for_each(|own| value["metadata"]["name"] = own.to.as_str().into());
            for [kind, _, path] in
                fields.iter().filter(|[_, holder, _]| holder.is_empty() || *holder == object.id.kind)
            {
                follow(
                    value,
                    path,
                    &renames.iter().filter(|rename| rename.kind == *kind).collect::<Vec<_>>(),
                );
            }
        };
        target.place(object, &renames, Some(&edit))
    };
    objects.iter().zip(&own).map(finish).collect()
}

fn rename(object: &Manifest) -> Option<Rename> {
    let value = Some(object).filter(|object| object.json.contains("internal.config.kubernetes.io/"))?.value();
    let annotation = |name| value.pointer(&format!("{ANNOTATIONS}{name}")).and_then(Value::as_str);
    let from =
        annotation("previousNames").and_then(|names| names.split(',').next()).unwrap_or(&object.id.name);
    let hash = if annotation("needsHashSuffix") == Some("enabled") { "-hash" } else { "" };
    let to = format!("{}{hash}", object.id.name);
    (from != to).then(|| Rename { kind: object.id.kind.clone(), from: from.to_owned(), to })
}

/// Each kind that is referred to, with the kind and field that refer to it. kustomize starts a
/// function in the folder of its kustomization; `None` if that cannot be read.
fn references() -> Option<Vec<[String; 3]>> {
    // kustomize has read the same files by now, wherever they are.
    let trusted = std::env::current_dir().ok()?.ancestors().last().map(PathBuf::from).into_iter().collect();
    let repository =
        Repository::around(&[PathBuf::from(".")], Options { trusted, ..Options::default() }).ok()?;
    file_in(&repository.here)?;
    let mut ledger = Ledger::default();
    let job =
        super::job(&repository, Kustomization::read(&repository, &repository.here, &mut ledger), ledger);
    let (Program::Kustomize(build), None) = (&job.program, &job.ledger.obstacle) else { return None };
    let mut fields = BUILT_IN.map(|field| field.map(str::to_owned)).to_vec();
    for referred in build.configurations.iter().flat_map(|file| items(&file.value()["nameReference"])) {
        let field = |spec: &Value| [&referred["kind"], &spec["kind"], &spec["path"]].map(scalar_text);
        fields.extend(items(&referred["fieldSpecs"]).iter().map(field));
    }
    Some(fields)
}

/// Gives the field at `path` its new name. A path goes through every item of a list.
fn follow(value: &mut Value, path: &str, renames: &[&Rename]) {
    let (key, rest) = path.split_once('/').unwrap_or((path, ""));
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| follow(item, path, renames)),
        Value::Object(fields) => {
            let key = if path.is_empty() { "name" } else { key.trim_end_matches("[]") };
            fields.get_mut(key).into_iter().for_each(|field| follow(field, rest, renames));
        }
        Value::String(name) if path.is_empty() => {
            if let Some(rename) = renames.iter().find(|rename| rename.from == *name) {
                name.clone_from(&rename.to);
            }
        }
        _ => {}
    }
}
