//! What the config and the flags say about how to read a repository.

use std::path::{Path, PathBuf};

use rollguard_manifests::{ChartValues, Input, Options, normalise, read_with};
use serde::Deserialize;

use super::Config;

/// One `[[chart]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Chart {
    pub path: toml::Spanned<PathBuf>,
    release: Option<String>,
    namespace: Option<String>,
    #[serde(default)]
    values: Vec<PathBuf>,
    #[serde(default)]
    set: Vec<String>,
}

/// The flags. Their paths are relative to the current folder.
#[derive(Default)]
pub struct ReadingFlags {
    pub exclude: Vec<String>,
    pub values: Vec<PathBuf>,
    pub set: Vec<String>,
    pub fetch: bool,
}

impl Config {
    /// Reads files and folders as they are deployed, as `rollguard check` does.
    pub fn read(&self, paths: &[impl AsRef<Path>]) -> Input {
        read_with(paths, self.reading())
    }

    #[doc(hidden)]
    pub fn reading(&self) -> Options {
        let here = std::env::current_dir().unwrap_or_default();
        let (full, flags) = (|path: &Path| normalise(&self.folder.join(path)), &self.flags);
        let chart = |chart: &Chart| ChartValues {
            folder: Some(full(chart.path.get_ref())),
            release: chart.release.clone(),
            namespace: chart.namespace.clone(),
            files: chart.values.iter().map(|path| full(path)).collect(),
            set: chart.set.clone(),
        };
        let files: Vec<_> = flags.values.iter().map(|path| normalise(&here.join(path))).collect();
        let for_all = ChartValues { files: files.clone(), set: flags.set.clone(), ..ChartValues::default() };
        let excluded = self.exclude.iter().map(|line| (self.folder.clone(), line.clone()));
        Options {
            follows_deployers: true,
            exclude: excluded.chain(flags.exclude.iter().map(|line| excluded_from(&here, line))).collect(),
            charts: self.chart.iter().map(chart).chain([for_all]).collect(),
            sources: self.sources.iter().map(|(url, folder)| (url.clone(), full(folder))).collect(),
            generators: self.generators.clone(),
            trusted: files,
            config_folder: Some(self.folder.clone()),
            fetch: flags.fetch,
            namespace: self.namespace.clone(),
            ..Options::default()
        }
    }
}

/// A pattern, and the folder that it is relative to. One that starts with `/` or `..` is a path as the shell knows it.
fn excluded_from(here: &Path, line: &str) -> (PathBuf, String) {
    let path = normalise(&here.join(line));
    let is_literal = |folder: &&Path| !folder.to_string_lossy().contains(['*', '?', '[']);
    let folder = path
        .ancestors()
        .skip(1)
        .find(is_literal)
        .filter(|_| line.starts_with("..") || Path::new(line).is_absolute());
    match folder.and_then(|folder| Some((folder, path.strip_prefix(folder).ok()?))) {
        Some((folder, rest)) => (folder.to_owned(), format!("/{}", rest.display())),
        None => (here.to_owned(), line.to_owned()),
    }
}
