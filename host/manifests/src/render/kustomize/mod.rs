//! A kustomization and all that it builds on, as a job for `kustomize build`.

mod charts;
mod generators;
mod plugins;
mod rollouts;
mod stager;
mod unfinished;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Job, Ledger, Program};
use crate::json;
use crate::repository::{File, Repository};
use crate::skip::Obstacle;
use crate::trace::Site;
use stager::Stager;
pub use unfinished::as_built;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The annotation in which kustomize says where an object came from.
pub const ORIGIN: &str = "config.kubernetes.io/origin";

/// The fields that name files. kustomize takes them in any letter case.
const FIELDS: [&str; 17] = [
    "bases",
    "components",
    "configMapGenerator",
    "configurations",
    "crds",
    "generators",
    "helmCharts",
    "helmGlobals",
    "openapi",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "resources",
    "secretGenerator",
    "transformers",
    "validators",
];

/// What went into a build, for tracing its output back.
#[derive(Debug, Default)]
pub struct Build {
    /// The staged folder that is built.
    pub top: PathBuf,
    /// In the order in which they apply.
    pub patches: Vec<Patch>,
    /// What its `secretGenerator`s hold.
    pub secrets: Vec<String>,
    /// What its `configurations` name.
    configurations: Vec<Arc<File>>,
    /// By staged file. What a generator makes is under its kustomization.
    objects: BTreeMap<PathBuf, Vec<Site>>,
}

#[derive(Debug)]
pub struct Patch {
    pub site: Site,
    /// Null if the patch names its own object.
    pub target: Value,
    /// The staged files whose objects it can change; `None` for any.
    pub reach: Option<Arc<HashSet<PathBuf>>>,
}

impl Build {
    pub fn objects_in(&self, staged: &Path) -> &[Site] {
        self.objects.get(staged).map_or(&[], Vec::as_slice)
    }

    pub fn objects(&self) -> impl Iterator<Item = &Site> {
        self.objects.values().flatten()
    }
}

/// A kustomization that a deployer may edit before it is built.
pub struct Kustomization {
    folder: PathBuf,
    /// Always a map.
    pub content: Value,
    /// `None` if a deployer makes it up.
    written: Option<Site>,
    /// Entries for `patches` that a deployer adds.
    pub more_patches: Vec<Site>,
    /// Charts whose output is among its resources.
    pub charts: Vec<Job>,
}

impl Kustomization {
    pub fn empty(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            content: json!({}),
            written: None,
            more_patches: Vec::new(),
            charts: Vec::new(),
        }
    }

    /// One that cannot be read is empty, and `ledger` has why.
    pub fn read(repository: &Repository, folder: &Path, ledger: &mut Ledger) -> Self {
        let mut read = Self::empty(folder);
        let Some(path) = file_in(folder) else {
            ledger.stop(Obstacle::broken(format!("{} has no kustomization.yaml", repository.name(folder))));
            return read;
        };
        let Some(file) = ledger.read(repository, &path) else { return read };
        if let Some(problem) = file.problem() {
            ledger.stop(Obstacle::broken(problem));
        }
        for (key, value) in json::entries(file.value()) {
            let known =
                FIELDS.into_iter().find(|field| field.to_uppercase() == key.to_lowercase().to_uppercase());
            read.content[known.unwrap_or(key)] = value.clone();
        }
        Self { written: Some(Site::in_file(&file, 0).with_value(read.content.clone())), ..read }
    }

    pub fn is_component(&self) -> bool {
        self.content["kind"] == "Component"
    }

    /// Adds to the end of a list.
    pub fn append(&mut self, field: &str, more: impl IntoIterator<Item = Value>) {
        let all: Vec<_> = json::items(&self.content[field]).iter().cloned().chain(more).collect();
        if !all.is_empty() {
            self.content[field] = all.into();
        }
    }

    /// Puts each entry in place of the one with its name, as `kustomize edit set` does.
    pub fn set_by_name(&mut self, field: &str, entries: impl IntoIterator<Item = Value>) {
        for entry in entries {
            if let Some(list) = self.content.get_mut(field).and_then(Value::as_array_mut) {
                list.retain(|other| other["name"] != entry["name"]);
            }
            self.append(field, [entry]);
        }
    }

    /// The entries of a list as they are written.
    fn sites(&self, field: &str) -> Vec<Site> {
        self.written.as_ref().map(|site| site.items(&format!("/{field}"))).unwrap_or_default()
    }
}

pub fn file_in(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

pub fn job(repository: &Repository, mut top: Kustomization, ledger: Ledger) -> Job {
    let (folder, nearest) = (top.folder.clone(), top.written.clone());
    top.append("buildMetadata", [json!("originAnnotations")]);
    let mut stager = Stager::new(repository, ledger);
    stager.build.top = repository.staged(&folder);
    stager.add(top);
    let Stager { stage, build, inner, ledger, .. } = stager;
    Job {
        // The leading `.` keeps a folder's name from being taken for an address.
        arguments: vec![Path::new(".").join(&build.top).to_string_lossy().into_owned()],
        program: Program::Kustomize(build),
        stage,
        inner,
        variables: None,
        name: repository.name(&folder),
        folder,
        nearest,
        ledger,
    }
}
