//! Stages a chart with its dependencies, as `helm dependency build` would leave it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::fetch::chart_elsewhere;
use crate::json::{items, scalar_text, text};
use crate::normalise;
use crate::render::{Ledger, Stage};
use crate::repository::{File, Repository};
use crate::skip::{Obstacle, Skip};
use crate::syntax::limits::NESTED_CHARTS;
use crate::trace::Site;

/// Helm refuses a chart that has a larger file.
const LARGEST_FILE_BYTES: u64 = 5 << 20;

pub struct Stager<'a> {
    pub repository: &'a Repository,
    pub stage: &'a mut Stage,
    pub ledger: &'a mut Ledger,
    /// The defaults of each chart, a dependency's before its parent's.
    pub layers: &'a mut Vec<(PathBuf, Site)>,
    pub skips_schema: bool,
}

impl Stager<'_> {
    /// Stages the chart in `folder` at `staged`, and returns its `Chart.yaml`.
    pub fn add(&mut self, folder: &Path, staged: &Path, has_defaults: bool) -> Option<Arc<File>> {
        let repository = self.repository;
        if self.stage.files().filter(|(path, _)| path.ends_with("Chart.yaml")).count() >= NESTED_CHARTS
            || staged.iter().count() > NESTED_CHARTS / 8
        {
            self.ledger.stop(Obstacle::broken("its dependencies form a cycle, or are too many"));
            return None;
        }
        self.ledger.claims.push(folder.to_owned());
        let metadata = self.ledger.read_yaml(repository, &folder.join("Chart.yaml"))?;
        self.stage.add(staged.join("Chart.yaml"), metadata.clone());
        self.add_own_files(folder, staged);
        let vendored = self.add_vendored(folder, staged);
        for list in ["Chart.yaml", "requirements.yaml"] {
            if let Ok(file) = repository.file(&folder.join(list)) {
                let file = self.with_dependencies(file, folder, staged, &vendored);
                self.stage.add(staged.join(list), file);
            }
        }
        let defaults = Some(folder.join("values.yaml")).filter(|path| has_defaults && path.exists());
        if let Some(file) = defaults.and_then(|path| self.ledger.read_yaml(repository, &path)) {
            self.layers.extend(Site::all_in(&file).into_iter().map(|site| (staged.to_owned(), site)));
            self.stage.add(staged.join("values.yaml"), file);
        }
        Some(metadata)
    }

    /// Other files are staged only if a template can read them, so that an edit to one
    /// environment's values changes no other's job.
    fn add_own_files(&mut self, folder: &Path, staged: &Path) {
        let repository = self.repository;
        let mut paths = repository.contents(&folder.join("templates"), None);
        let reads_files = |path: &PathBuf| repository.file(path).is_ok_and(|file| file.contains(".Files"));
        if paths.iter().any(reads_files) || self.stage.files().any(|(_, file)| file.contains(".Files")) {
            paths = repository.contents(folder, None);
            paths.retain(|path| {
                !["charts", "values.yaml", "Chart.lock"].iter().any(|own| path.starts_with(folder.join(own)))
            });
        }
        paths.extend([".helmignore", "values.schema.json"].map(|name| folder.join(name)));
        for path in paths {
            let is_small =
                path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_FILE_BYTES);
            if let Some(file) = is_small.then(|| repository.file(&path).ok()).flatten()
                && let Ok(within) = path.strip_prefix(folder)
                && !(within == "values.schema.json" && (self.skips_schema || refers_elsewhere(file.value())))
            {
                self.stage.add(staged.join(within), file);
            }
        }
    }

    /// Stages what is in `charts/`, and returns the names of the folders' charts and of the archives.
    fn add_vendored(&mut self, folder: &Path, staged: &Path) -> Vec<String> {
        let mut names = Vec::new();
        for path in self.repository.contents(&folder.join("charts"), Some(1)) {
            let Some(name) = path.file_name() else { continue };
            let staged = staged.join("charts").join(name);
            if path.join("Chart.yaml").is_file() {
                names.extend(self.add(&path, &staged, true).map(|file| scalar_text(&file.value()["name"])));
            } else if path.extension().is_some_and(|end| end == "tgz")
                && let Some(archive) = self.ledger.read(self.repository, &path)
            {
                self.stage.add(staged, archive);
                names.push(name.to_string_lossy().into_owned());
            }
        }
        names
    }

    /// Stages the dependencies that `list` names, and returns it without those that cannot be had.
    fn with_dependencies(
        &mut self,
        list: Arc<File>,
        folder: &Path,
        staged: &Path,
        vendored: &[String],
    ) -> Arc<File> {
        let mut kept = Vec::new();
        for dependency in items(&list.value()["dependencies"]) {
            let name = scalar_text(&dependency["name"]);
            if vendored.iter().any(|other| *other == name || is_archive_of(other, &name)) {
                kept.push(dependency.clone());
                continue;
            }
            let place = staged.join("charts").join(name.replace(['/', '\\', '.'], "-"));
            let found =
                self.find(dependency, folder).map(|chart| match self.stage.get(&place.join("Chart.yaml")) {
                    Some(metadata) => Some(metadata.clone()),
                    None => self.add(&chart, &place, true),
                });
            match found {
                Ok(metadata) => kept.extend(metadata.map(|metadata| {
                    // Helm ignores the alias and the condition of a dependency at another version.
                    let mut dependency = dependency.clone();
                    dependency["version"] = metadata.value()["version"].clone();
                    dependency
                })),
                Err(Obstacle { reason, help, .. }) => {
                    let reason = format!("a dependency is left out: {reason}");
                    self.ledger.gaps.push(Skip::new(self.repository.name(folder), reason, help));
                }
            }
        }
        if kept == items(&list.value()["dependencies"]) {
            return list;
        }
        let mut edited = list.value().clone();
        edited["dependencies"] = kept.into();
        File::made(edited.to_string())
    }

    fn find(&self, dependency: &Value, folder: &Path) -> Result<PathBuf, Obstacle> {
        let [name, version] = ["name", "version"].map(|key| scalar_text(&dependency[key]));
        let address = text(&dependency["repository"])
            .ok_or_else(|| Obstacle::broken(format!("`{name}` is not in `charts/`")))?;
        let Some(path) = address.strip_prefix("file://") else {
            return chart_elsewhere(self.repository, address, &name, &version);
        };
        let chart = normalise(&folder.join(path));
        self.repository.file(&chart.join("Chart.yaml")).map(|_| chart).map_err(Obstacle::broken)
    }
}

/// Such as `redis-1.2.3.tgz`, and not `redis-ha-1.2.3.tgz`.
fn is_archive_of(file: &str, chart: &str) -> bool {
    let version = file.strip_prefix(chart).map(|rest| rest.trim_start_matches(['-', 'v']));
    version.is_some_and(|rest| {
        rest == ".tgz" || rest.starts_with(|c: char| c.is_ascii_digit()) && rest.ends_with(".tgz")
    })
}

/// Helm would download such a `$ref`, or read it from anywhere on the disk.
fn refers_elsewhere(schema: &Value) -> bool {
    let mut found = false;
    crate::json::walk(schema, &mut Vec::new(), &mut |path, value| {
        found |= path.last().is_some_and(|key| key == "$ref")
            && value.as_str().is_some_and(|to| !to.starts_with('#'));
    });
    found
}
