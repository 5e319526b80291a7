//! A Flux Kustomization.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::{Deployer, Part, Plan};
use crate::json::{self, entries, items, scalar_text, text, texts};
use crate::render::kustomize::{self, Kustomization};
use crate::render::{Ledger, Variables};
use crate::repository::Repository;
use crate::skip::Obstacle;

const EDITS: [&str; 8] = [
    "targetNamespace",
    "namePrefix",
    "nameSuffix",
    "images",
    "components",
    "patches",
    "patchesStrategicMerge",
    "patchesJson6902",
];

pub fn plan(deployer: &Deployer, plan: &mut Plan) -> Result<(), Obstacle> {
    let (repository, spec) = (deployer.repository, deployer.spec.value());
    deployer.add_flux_target(plan);
    let path = scalar_text(&spec["path"]);
    let folder = deployer.folder(&deployer.flux_checkout(&spec["sourceRef"], &path)?, &path)?;
    let has_own = kustomize::file_in(&folder).is_some();
    let variables = variables(deployer);
    if !has_own && variables.is_none() && EDITS.iter().all(|key| spec[key].is_null()) {
        plan.parts = resources(repository, &folder).into_iter().map(|path| part(repository, path)).collect();
        return Ok(());
    }
    let mut ledger = Ledger::default();
    let mut kustomization = if has_own {
        Kustomization::read(repository, &folder, &mut ledger)
    } else {
        Kustomization::empty(&folder)
    };
    if !has_own {
        let name = |path: PathBuf| Some(format!("./{}", path.strip_prefix(&folder).ok()?.to_str()?).into());
        kustomization.append("resources", resources(repository, &folder).into_iter().filter_map(name));
    }
    for (key, field) in
        [("targetNamespace", "namespace"), ("namePrefix", "namePrefix"), ("nameSuffix", "nameSuffix")]
    {
        if let Some(value) = text(&spec[key]) {
            kustomization.content[field] = value.into();
        }
    }
    let is_wanted = |name: &&str| {
        spec["ignoreMissingComponents"] != true || repository.is_folder(&crate::normalise(&folder.join(name)))
    };
    kustomization.append("components", texts(&spec["components"]).filter(is_wanted).map(Value::from));
    edit(&mut kustomization, &deployer.spec);
    let mut job = kustomize::job(repository, kustomization, ledger);
    job.variables = variables;
    job.nearest.get_or_insert_with(|| deployer.spec.at("/path"));
    plan.parts.push(Part::Job(Arc::new(job)));
    Ok(())
}

/// Adds the images and patches of a Kustomization, or of a HelmRelease's post-renderer.
pub fn edit(kustomization: &mut Kustomization, options: &crate::trace::Site) {
    kustomization.set_by_name("images", items(&options.value()["images"]).iter().cloned());
    kustomization.more_patches = options.items("/patches");
    // Earlier versions of the API hold these as values, where kustomize wants text.
    for patch in options.items("/patchesStrategicMerge") {
        kustomization
            .more_patches
            .push(patch.meaning(serde_json::json!({"patch": patch.value().to_string()})));
    }
    for patch in options.items("/patchesJson6902") {
        let mut entry = patch.value().clone();
        json::merge(&mut entry, &serde_json::json!({"patch": patch.value()["patch"].to_string()}));
        kustomization.more_patches.push(patch.meaning(entry));
    }
}

/// What Flux lists for a folder that has no kustomization: every YAML file, and the folders that have one.
fn resources(repository: &Repository, folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = Vec::new();
    for path in repository.contents(folder, None) {
        let is_yaml = || path.extension().is_some_and(|end| end == "yaml" || end == "yml") && path.is_file();
        // Flux leaves out the settings of CI systems and of SOPS, which are hidden.
        let is_hidden = path
            .strip_prefix(folder)
            .is_ok_and(|within| within.iter().any(|part| part.as_encoded_bytes().starts_with(b".")));
        let is_inside_last = found.last().is_some_and(|last| path.starts_with(last));
        if !is_hidden
            && !is_inside_last
            && !repository.is_excluded(&path)
            && (is_yaml() || kustomize::file_in(&path).is_some())
        {
            found.push(path);
        }
    }
    found
}

fn part(repository: &Repository, path: PathBuf) -> Part {
    if !path.is_dir() {
        return Part::File(path);
    }
    let mut ledger = Ledger::default();
    let kustomization = Kustomization::read(repository, &path, &mut ledger);
    Part::Job(Arc::new(kustomize::job(repository, kustomization, ledger)))
}

/// `None` if there are none, since Flux then substitutes nothing.
fn variables(deployer: &Deployer) -> Option<Variables> {
    let (options, mut variables) = (deployer.spec.at("/postBuild"), Variables::default());
    for reference in items(&options.value()["substituteFrom"]) {
        match deployer.data(reference) {
            Some(data) => variables.values.extend(data),
            // One that is optional may be in the cluster all the same.
            None => variables.is_partial = true,
        }
    }
    for (name, _) in entries(&options.value()["substitute"]) {
        variables.values.insert(name.clone(), options.at(&json::pointer(&["substitute", name])));
    }
    (variables.is_partial || !variables.values.is_empty()).then_some(variables)
}
