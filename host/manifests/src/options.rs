//! What flags and `rollguard.toml` say about how to read a repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

/// Every path here is from the root of the file system.
#[derive(Clone, Default)]
pub struct Options {
    /// Whether to read what Argo CD's and Flux's objects deploy.
    pub follows_deployers: bool,
    /// What files are named relative to, if not the current folder.
    pub here: Option<PathBuf>,
    /// Lines as in `.gitignore`, each with the folder that it is relative to.
    pub exclude: Vec<(PathBuf, String)>,
    pub charts: Vec<ChartValues>,
    /// The local folder of each repository, chart or base that lives elsewhere, by URL.
    pub sources: BTreeMap<String, PathBuf>,
    /// The elements of each ApplicationSet generator that needs a server.
    pub generators: BTreeMap<String, Vec<Value>>,
    /// What may be read although it is outside the repository, because the user named it.
    pub trusted: Vec<PathBuf>,
    /// The folder of `rollguard.toml`. Outside the repository it is the user's own, and so is what it names.
    pub config_folder: Option<PathBuf>,
    /// Whether Helm and kustomize may download.
    pub fetch: bool,
    /// The namespace of a chart that nothing deploys.
    pub namespace: Option<String>,
    pub progress: Option<Arc<dyn Progress>>,
}

/// Is told of each render.
pub trait Progress: Send + Sync {
    fn expect(&self, more: usize);
    fn advance(&self, done: usize);
}

/// One way to render a chart that no object in the repository deploys.
#[derive(Clone, Default)]
pub struct ChartValues {
    /// `None` adds these to every such chart.
    pub folder: Option<PathBuf>,
    pub release: Option<String>,
    pub namespace: Option<String>,
    pub files: Vec<PathBuf>,
    /// As for `helm --set`.
    pub set: Vec<String>,
}

impl Options {
    /// The same for a copy of the folder `from` that is at `to`.
    pub fn moved(mut self, from: &Path, to: &Path) -> Self {
        let charts = self.charts.iter_mut().flat_map(|chart| chart.folder.iter_mut().chain(&mut chart.files));
        let excluded = self.exclude.iter_mut().map(|(folder, _)| folder);
        let mut kept = Vec::new();
        let is_inside = |path: &Path| {
            path.canonicalize()
                .ok()
                .zip(from.canonicalize().ok())
                .is_some_and(|(path, top)| path.starts_with(top))
        };
        for path in charts.chain(excluded).chain(self.sources.values_mut()) {
            match path.strip_prefix(from).map(|rest| to.join(rest)) {
                Ok(copy) if copy.exists() => *path = copy,
                // Git does not track it, so it is the same in both.
                Ok(_) if is_inside(path) => kept.push(path.clone()),
                _ => {}
            }
        }
        self.trusted.extend(kept);
        self.config_folder = self.config_folder.filter(|folder| !folder.starts_with(from));
        self
    }
}
