//! From a field of kustomize's output to the patch or the resource that gave it.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::{Field, Lead, Site, chart, is_same};
use crate::json::{self, entries, items, scalar_text};
use crate::render::{Build, Job, ORIGIN, Patch, Program};
use crate::target::Rename;
use crate::{Manifest, Manifests, normalise};

/// Above this depth every patch has the path, and that says nothing.
const SHALLOW: usize = 2;

pub(super) fn cause<'a>(
    job: &'a Job,
    build: &'a Build,
    manifest: &Manifest,
    field: &Field,
) -> Option<Lead<'a>> {
    let file = origin(build, manifest);
    let base = base_of(build, manifest);
    let in_patches = patches_of(build, manifest, base).filter_map(|patch| in_patch(&patch.site, field));
    let in_base = base.and_then(|site| Some((site, counterpart(site.value(), field.object, field.path)?)));
    let candidates: Vec<_> = in_patches.chain(in_base.clone()).collect();
    let value = |(site, pointer): &(&'a Site, String)| site.value().pointer(pointer).unwrap_or(&Value::Null);

    let is_whole_object = field.path.len() <= SHALLOW && (field.path[0] != "spec" || field.value.is_object());
    for candidate @ (site, pointer) in candidates.iter().filter(|_| !is_whole_object) {
        if is_same(value(candidate), field.value) {
            return site.locate(pointer).map(Lead::certain);
        }
        if let Some(variables) = &job.variables
            && let Some((_, name)) = scalar_text(value(candidate)).split_once("${")
        {
            let name = name.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
            let given = variables.values.get(name).and_then(|site| site.locate(""));
            return given.or_else(|| site.locate(pointer)).map(Lead::certain);
        }
    }
    if let Some((_, inner)) = job.inner.iter().find(|(output, _)| Some(output) == file.as_ref())
        && let Program::Helm(values) = &inner.program
    {
        return chart::cause(inner, values, "", field);
    }
    let (site, pointer) = match candidates.first().filter(|_| !is_whole_object).or(in_base.as_ref()) {
        Some((site, pointer)) => (*site, pointer.clone()),
        None => (base?, json::pointer(field.path)),
    };
    let is_certain = is_whole_object
        && site
            .value()
            .pointer(&pointer)
            .is_some_and(|written| !json::is_scalar(written) || written == field.value);
    site.locate(&pointer).map(|position| Lead { position, is_certain })
}

/// The objects of a build whose name no object of their kind has any more.
pub fn renames(build: &Build, objects: &Manifests) -> Vec<Rename> {
    let names: HashSet<_> =
        objects.iter().map(|object| (object.id.kind.as_str(), object.id.name.as_str())).collect();
    let rename = |object: &Manifest| {
        let from = name_of(base_of(build, object)?.value());
        let is_lost = !from.is_empty() && !names.contains(&(object.id.kind.as_str(), from));
        is_lost.then(|| Rename {
            kind: object.id.kind.clone(),
            from: from.to_owned(),
            to: object.id.name.clone(),
        })
    };
    objects.iter().filter_map(|object| rename(object)).collect()
}

/// The policy's setting `base-containers`.
pub fn base_containers(job: &Job, rollout: &Manifest) -> Option<Value> {
    let Program::Kustomize(build) = &job.program else { return None };
    let base = base_of(build, Some(rollout).filter(|object| object.id.kind == "Rollout")?)?;
    let patches: Vec<_> = patches_of(build, rollout, Some(base)).map(|patch| patch.site.value()).collect();
    let mut lists = Map::new();
    for list in ["containers", "initContainers"] {
        let pointer = format!("/spec/template/spec/{list}");
        let patched: Vec<_> =
            patches.iter().filter_map(|patch| patch.pointer(&pointer)).flat_map(items).collect();
        // What a patch removes in so many words is meant to go.
        let removes = |step: &Value| {
            step["op"] != "add"
                && scalar_text(&step["path"]).starts_with(&pointer)
                && step["path"]
                    .as_str()
                    .is_some_and(|path| path.matches('/').count() <= 5 || step["op"] == "remove")
        };
        if patched.is_empty()
            || patched.iter().any(|entry| entry.get("$patch").is_some())
            || patches.iter().flat_map(|patch| items(patch)).any(removes)
        {
            continue;
        }
        let reduce = |container: &Value| {
            let is_kept = |key: &&String| {
                !patched
                    .iter()
                    .any(|entry| entry["name"] == container["name"] && entry.get(key) == Some(&Value::Null))
            };
            json!({"name": container["name"], "fields": entries(container).map(|(key, _)| key).filter(is_kept).collect::<Vec<_>>()})
        };
        lists.insert(
            list.to_owned(),
            items(base.value().pointer(&pointer).unwrap_or(&Value::Null)).iter().map(reduce).collect(),
        );
    }
    (!lists.is_empty()).then(|| lists.into())
}

/// The staged file that kustomize says the object came from: a resource, or a generator's kustomization.
fn origin(build: &Build, manifest: &Manifest) -> Option<PathBuf> {
    let layout = manifest.layout()?;
    let path = layout.tree.descend(layout.root, &json::pointer(&["metadata", "annotations", ORIGIN]));
    let annotation = layout.tree.text(path.get(2)?.value)?;
    let file = annotation
        .lines()
        .find_map(|line| line.strip_prefix("path: ").or(line.strip_prefix("configuredIn: ")))?;
    Some(normalise(&build.top.join(file.trim_matches(['"', '\'']))))
}

/// The object as its resource file has it. Its name is the longest that is within the rendered one.
fn base_of<'a>(build: &'a Build, manifest: &Manifest) -> Option<&'a Site> {
    let of_kind = build
        .objects_in(&origin(build, manifest)?)
        .iter()
        .filter(|site| site.value()["kind"] == *manifest.id.kind);
    let is_named = |site: &&Site| {
        manifest.id.name.contains(name_of(site.value())) || name_of(site.value()).contains("${")
    };
    of_kind.filter(is_named).max_by_key(|site| name_of(site.value()).len())
}

/// The patches that may apply to an object, the last first.
fn patches_of<'a>(
    build: &'a Build,
    manifest: &Manifest,
    base: Option<&Site>,
) -> impl Iterator<Item = &'a Patch> + use<'a> {
    let (file, id) = (origin(build, manifest), manifest.id.clone());
    let first_name = base.map_or("", |site| name_of(site.value())).to_owned();
    build.patches.iter().rev().filter(move |patch| {
        let (kind, name) = match &patch.target {
            Value::Null => (&patch.site.value()["kind"], name_of(patch.site.value())),
            target => (&target["kind"], target["name"].as_str().unwrap_or_default()),
        };
        let is_pattern = name.contains(['*', '|', '+']) || name.is_empty();
        let is_named =
            is_pattern || name == first_name || id.name.contains(name) && name.contains(&first_name);
        let reaches = |files: &HashSet<PathBuf>| file.as_ref().is_some_and(|file| files.contains(file));
        (kind.is_null() || *kind == *id.kind) && is_named && patch.reach.as_deref().is_none_or(reaches)
    })
}

/// Where a merge patch or a JSON patch sets the field.
fn in_patch<'a>(patch: &'a Site, field: &Field) -> Option<(&'a Site, String)> {
    let Some(steps) = patch.value().as_array() else {
        return Some((patch, counterpart(patch.value(), field.object, field.path)?));
    };
    steps.iter().enumerate().rev().find_map(|(index, step)| {
        let path = json::parts(step["path"].as_str()?);
        let (above, below) = field.path.split_at_checked(path.len())?;
        let leads_there = path.iter().zip(above).all(|(written, part)| written == part || written == "-");
        let pointer = format!("/{index}/value{}", json::pointer(below));
        let value = patch.value().pointer(&pointer)?;
        (leads_there && (path == above || is_same(value, field.value))).then_some((patch, pointer))
    })
}

/// The pointer in `written` to what is at `path` in `rendered`. A merge may have moved named items.
fn counterpart(mut written: &Value, mut rendered: &Value, path: &[String]) -> Option<String> {
    let mut found = Vec::new();
    for part in path {
        rendered = rendered.pointer(&json::pointer(&[part]))?;
        let by_name = rendered
            .get("name")
            .and_then(|name| items(written).iter().position(|item| item["name"] == *name));
        found.push(by_name.map_or_else(|| part.clone(), |index| index.to_string()));
        written = written.pointer(&json::pointer(&found[found.len() - 1..]))?;
    }
    Some(json::pointer(&found))
}

fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}
