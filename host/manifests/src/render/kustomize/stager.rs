//! Copies each kustomization to the stage with the files that it names, and without what is out of reach.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::{Build, Kustomization, Patch, rollouts};
use crate::json::{items, scalar_text, text};
use crate::normalise;
use crate::render::{Job, Ledger, Stage};
use crate::repository::{File, Repository, Url};
use crate::skip::{MAP_OR_FETCH, Obstacle, Skip};
use crate::syntax::limits::NESTED_BASES;
use crate::trace::Site;

/// Staged files that hold objects.
pub type Reach = HashSet<PathBuf>;

pub struct Stager<'a> {
    pub repository: &'a Repository,
    pub stage: Stage,
    pub build: Build,
    pub inner: Vec<(PathBuf, Job)>,
    pub ledger: Ledger,
    /// The kustomizations being staged, the outermost first.
    open: Vec<PathBuf>,
    done: HashMap<PathBuf, Arc<Reach>>,
}

/// What a name in a kustomization stands for.
pub enum Named {
    Local(PathBuf),
    Remote(Url),
}

impl<'a> Stager<'a> {
    pub fn new(repository: &'a Repository, ledger: Ledger) -> Self {
        let (stage, build, inner, open, done) = Default::default();
        Self { repository, stage, build, inner, ledger, open, done }
    }

    pub fn add(&mut self, mut kustomization: Kustomization) -> Arc<Reach> {
        let folder = kustomization.folder.clone();
        let staged = self.repository.staged(&folder).join("kustomization.yaml");
        self.open.push(folder.clone());
        self.ledger.claims.extend(kustomization.written.as_ref().map(|_| folder.clone()));
        let mut reach = Reach::from([staged.clone()]);
        for field in ["resources", "bases", "components"] {
            self.edit_list(&mut kustomization, field, |this, entry| {
                this.add_resource(entry, field, &mut reach)
            });
        }
        self.add_charts(&mut kustomization, &mut reach);
        self.add_generators(&mut kustomization, &staged);
        self.add_plugins(&mut kustomization);
        self.add_configurations(&mut kustomization);
        let reach = Arc::new(reach);
        let patchable = (!kustomization.is_component()).then(|| reach.clone());
        self.add_patches(&mut kustomization, patchable);
        if kustomization.content["resources"].is_null() {
            // With only this, kustomize does not call it empty.
            kustomization.content["resources"] = Value::Array(Vec::new());
        }
        self.stage.add(staged, File::made(kustomization.content.to_string()));
        self.open.pop();
        self.done.insert(folder, reach.clone());
        reach
    }

    /// The folder of the kustomization that is being staged.
    pub fn folder(&self) -> &Path {
        self.open.last().map_or(Path::new(""), PathBuf::as_path)
    }

    /// Replaces each entry of a list, or drops it.
    pub fn edit_list(
        &mut self,
        kustomization: &mut Kustomization,
        field: &str,
        mut edit: impl FnMut(&mut Self, Value) -> Option<Value>,
    ) {
        if let Some(list) = kustomization.content.get_mut(field).and_then(Value::as_array_mut) {
            *list = list.drain(..).filter_map(|entry| edit(self, entry)).collect();
        }
    }

    pub fn resolve(&self, name: &str) -> Named {
        let path = normalise(&self.folder().join(name));
        let host = name.split('/').next().unwrap_or_default();
        let is_address = host.contains([':', '@']) || host.eq_ignore_ascii_case("github.com");
        if !is_address || self.repository.holds(&path) && path.exists() {
            return Named::Local(path);
        }
        let url = Url::new(name);
        self.repository.mapped(&url).map_or(Named::Remote(url), Named::Local)
    }

    /// Stages a file that the build cannot do without, and turns `name` into its staged name.
    pub fn add_file(&mut self, name: &mut Value) -> Option<Arc<File>> {
        match self.resolve(text(name)?) {
            Named::Local(path) => {
                let file = self.ledger.read(self.repository, &path)?;
                *name = self.place(&path, file.clone()).into();
                Some(file)
            }
            Named::Remote(url) => {
                if !self.may_fetch(name) {
                    let reason = format!("it needs {url}, which is not in this repository");
                    self.ledger.stop(Obstacle::out_of_reach(reason, MAP_OR_FETCH));
                }
                None
            }
        }
    }

    /// Stages a file inside the current folder, since kustomize reads none outside it, and returns its name there.
    pub fn place(&mut self, path: &Path, file: Arc<File>) -> String {
        let within = match path.strip_prefix(self.folder()) {
            Ok(within) => within.to_owned(),
            Err(_) => Path::new(".outside").join(self.repository.staged(path)),
        };
        self.stage.add(self.repository.staged(self.folder()).join(&within), file);
        within.to_string_lossy().replace('\\', "/")
    }

    pub fn leave_out(&mut self, reason: String, help: &str) {
        self.ledger.gaps.push(Skip::new(self.repository.name(self.folder()), reason, help));
    }

    pub fn add_resource(&mut self, mut entry: Value, field: &str, reach: &mut Reach) -> Option<Value> {
        match self.resolve(text(&entry)?) {
            Named::Remote(url) if field != "components" && !self.may_fetch(&entry) => {
                self.leave_out(format!("the remote resource {url} is left out"), MAP_OR_FETCH);
                return None;
            }
            Named::Local(folder) if self.repository.is_folder(&folder) => {
                self.ledger.claims.push(folder.clone());
                let folder = self.repository.without_links(&folder);
                reach.extend(self.add_base(&folder)?.iter().cloned());
                let [from, to] = [self.folder(), &folder].map(|folder| self.repository.staged(folder));
                entry = relative(&from, &to).into();
            }
            _ => {
                if let Some(file) = self.add_file(&mut entry) {
                    let staged = self.repository.staged(self.folder()).join(scalar_text(&entry));
                    self.build.objects.insert(staged.clone(), Site::all_in(&file));
                    self.ledger.yaml.push(file);
                    reach.insert(staged);
                }
            }
        }
        Some(entry)
    }

    fn add_base(&mut self, folder: &Path) -> Option<Arc<Reach>> {
        if self.open.iter().any(|open| open == folder) || self.open.len() == NESTED_BASES {
            let name = self.repository.name(folder);
            self.ledger.stop(Obstacle::broken(format!("{name} builds on itself, or on too many bases")));
            return None;
        }
        self.done.get(folder).cloned().or_else(|| {
            let base = Kustomization::read(self.repository, folder, &mut self.ledger);
            Some(self.add(base))
        })
    }

    fn may_fetch(&self, address: &Value) -> bool {
        self.repository.options.fetch && !scalar_text(address).to_lowercase().contains("file:")
    }

    fn add_configurations(&mut self, kustomization: &mut Kustomization) {
        let add = |this: &mut Self, name: &mut Value| {
            let file = if let Some(Named::Remote(url)) = text(name).map(|name| this.resolve(name))
                && !this.may_fetch(name)
                && let Some(file) = rollouts::stand_in(&url)
            {
                *name = this.place(&this.folder().join(".outside").join(url.name()), file.clone()).into();
                Some(file)
            } else {
                this.add_file(name)
            };
            this.build.configurations.extend(file);
        };
        for (field, pointer) in [("configurations", ""), ("crds", ""), ("replacements", "/path")] {
            self.edit_list(kustomization, field, |this, mut entry| {
                entry.pointer_mut(pointer).into_iter().for_each(|name| add(this, name));
                Some(entry)
            });
        }
        kustomization.content.pointer_mut("/openapi/path").into_iter().for_each(|name| add(self, name));
    }

    fn add_patches(&mut self, kustomization: &mut Kustomization, reach: Option<Arc<Reach>>) {
        for field in ["patchesStrategicMerge", "patches", "patchesJson6902"] {
            let mut written = kustomization.sites(field);
            if field == "patches" {
                written.append(&mut kustomization.more_patches);
            }
            let mut entries = Vec::new();
            for site in written {
                let mut entry = site.value().clone();
                let inline = if entry.is_string() { site.clone() } else { site.at("/patch") };
                let is_inline = text(inline.value())
                    .is_some_and(|patch| !entry.is_string() || patch.contains(['\n', '{']));
                let name = if entry.is_string() { Some(&mut entry) } else { entry.get_mut("path") };
                let file = name.filter(|_| !is_inline).and_then(|name| self.add_file(name));
                let sites = file.as_ref().map_or_else(|| inline.parsed(), Site::all_in);
                self.ledger.yaml.extend(file);
                let patch = |site| Patch { site, target: entry["target"].clone(), reach: reach.clone() };
                self.build.patches.extend(sites.into_iter().map(patch));
                entries.push(entry);
            }
            if entries != items(&kustomization.content[field]) {
                kustomization.content[field] = entries.into();
            }
        }
    }
}

/// The way from one staged folder to another.
fn relative(from: &Path, to: &Path) -> String {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let up = from.iter().skip(shared).map(|_| "..".into());
    let parts: Vec<_> = up.chain(to.iter().skip(shared).map(|part| part.to_string_lossy())).collect();
    format!("./{}", parts.join("/"))
}
