//! The files that a run may read.
//!
//! A pull request is untrusted, so every path that a file names is opened here, and only if it
//! stays inside the repository.

mod file;
mod url;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tempfile::TempDir;

pub use file::File;
pub use url::Url;

use crate::once::Once;
use crate::source::display_name;
use crate::{Options, normalise};

pub struct Repository {
    pub options: Options,
    pub here: PathBuf,
    /// Where `--fetch` puts charts.
    downloads: Option<TempDir>,
    downloaded: Once<String, Result<PathBuf, String>>,
    listings: Once<PathBuf, Arc<[(PathBuf, bool)]>>,
    roots: Vec<Root>,
    exclusions: Vec<Gitignore>,
    files: Mutex<HashMap<PathBuf, Arc<File>>>,
}

struct Root {
    path: PathBuf,
    /// With links resolved.
    real: PathBuf,
    remotes: OnceLock<Vec<Url>>,
}

impl Repository {
    pub fn around(paths: &[PathBuf], options: Options) -> anyhow::Result<Self> {
        let current = std::env::current_dir().unwrap_or_default();
        let here = options.here.clone().unwrap_or(current);
        let downloads = options.fetch.then(tempfile::tempdir).transpose()?;
        let mut folders: Vec<PathBuf> = Vec::new();
        for path in paths.iter().map(|path| normalise(&here.join(path))) {
            if !folders.iter().any(|root| path.starts_with(root)) {
                folders.push(root_of(&path, &here));
            }
        }
        if options
            .config_folder
            .as_ref()
            .is_some_and(|config| !folders.iter().any(|root| config.starts_with(root)))
        {
            folders.extend(
                options.sources.values().chain(options.charts.iter().flat_map(|chart| &chart.files)).cloned(),
            );
        }
        // A named folder is the user's own choice, wherever a link puts it.
        let linked = paths.iter().map(|path| normalise(&here.join(path))).filter(|path| path.is_symlink());
        folders.extend(linked.chain(options.trusted.iter().cloned()));
        folders.extend(downloads.iter().map(|folder| folder.path().to_owned()));
        let root = |path: PathBuf| Root {
            real: path.canonicalize().unwrap_or_else(|_| path.clone()),
            path,
            remotes: OnceLock::new(),
        };
        let exclusion = |(folder, line): &(PathBuf, String)| {
            GitignoreBuilder::new(folder)
                .add_line(None, &line.replacen("./", "/", usize::from(line.starts_with("./"))))?
                .build()
        };
        let exclusions = options.exclude.iter().map(exclusion).collect::<Result<_, _>>()?;
        let roots = folders.into_iter().map(root).collect();
        let (downloaded, listings, files) = Default::default();
        Ok(Self { options, here, downloads, downloaded, listings, roots, exclusions, files })
    }

    /// What to call a path in messages.
    pub fn name(&self, path: &Path) -> String {
        let downloaded = self.downloads.as_ref().and_then(|folder| path.strip_prefix(folder.path()).ok());
        match (downloaded, path.strip_prefix(&self.here)) {
            (Some(rest), _) => display_name(&rest.iter().skip(1).collect::<PathBuf>()),
            (_, Ok(rest)) if rest.as_os_str().is_empty() => ".".to_owned(),
            (_, rest) => display_name(rest.unwrap_or(path)),
        }
    }

    /// From the current folder, if it is in that.
    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.here).unwrap_or(path)
    }

    /// Every file that a renderer's job has read so far.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner).keys().cloned().collect()
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        self.exclusions.iter().any(|lines| {
            let within = path.strip_prefix(lines.path()).ok().filter(|rest| !rest.as_os_str().is_empty());
            within.is_some_and(|rest| lines.matched_path_or_any_parents(rest, path.is_dir()).is_ignore())
        })
    }

    /// The top folder of the repository that holds `path`.
    pub fn root_of(&self, path: &Path) -> Option<&Path> {
        self.roots.iter().map(|root| root.path.as_path()).find(|root| path.starts_with(root))
    }

    /// Whether `path` is in the repository, both as it is written and where its links lead.
    pub fn holds(&self, path: &Path) -> bool {
        let is_under = |path: &Path, root: &Path| {
            path.strip_prefix(root)
                .is_ok_and(|rest| rest.iter().all(|part| !part.eq_ignore_ascii_case(".git")))
        };
        let real = path.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
        self.roots.iter().any(|root| is_under(path, &root.path))
            && self.roots.iter().any(|root| is_under(&real, &root.real))
    }

    /// A folder under the name that its links lead to, since `..` in it starts from there.
    pub fn without_links(&self, folder: &Path) -> PathBuf {
        let real = folder.canonicalize().unwrap_or_default();
        let renamed = self
            .roots
            .iter()
            .find_map(|root| Some(normalise(&root.path.join(real.strip_prefix(&root.real).ok()?))));
        renamed.unwrap_or_else(|| folder.to_owned())
    }

    /// Where a renderer finds its copy of `path`: under the number of its repository.
    pub fn staged(&self, path: &Path) -> PathBuf {
        let within = |(number, root): (usize, &Root)| {
            Some(Path::new(&number.to_string()).join(path.strip_prefix(&root.path).ok()?))
        };
        normalise(&self.roots.iter().enumerate().find_map(within).unwrap_or_else(|| "elsewhere".into()))
    }

    /// The folder that `fill` has filled, once for each `key`. `None` without `--fetch`.
    pub fn download(
        &self,
        key: &str,
        fill: impl FnOnce(&Path) -> Result<(), String>,
    ) -> Option<Result<PathBuf, String>> {
        let downloads = self.downloads.as_ref()?;
        Some(self.downloaded.get(key.to_owned(), || {
            let folder = tempfile::tempdir_in(downloads).map_err(|error| error.to_string())?.keep();
            fill(&folder).map(|()| folder)
        }))
    }

    /// All that is in a folder at any depth, and whether each is a folder.
    pub fn everything_in(&self, folder: &Path) -> Arc<[(PathBuf, bool)]> {
        let with_kind = |path: PathBuf| (path.clone(), path.is_dir());
        self.listings
            .get(folder.to_owned(), || self.contents(folder, None).into_iter().map(with_kind).collect())
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.holds(path) && path.is_dir()
    }

    /// Reads a file, once in a run. The error is a sentence that names it.
    pub fn file(&self, path: &Path) -> Result<Arc<File>, String> {
        let files = || self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(file) = files().get(path) {
            return Ok(file.clone());
        }
        let name = self.name(path);
        if !self.holds(path) {
            return Err(format!("{name} is outside the repository"));
        }
        if !path.is_file() {
            return Err(format!("{name} does not exist"));
        }
        let is_download = self.downloads.as_ref().is_some_and(|folder| path.starts_with(folder.path()));
        let file = File::open(path, name, is_download).map_err(|error| format!("{error:#}"))?;
        Ok(files().entry(path.to_owned()).or_insert(Arc::new(file)).clone())
    }

    /// What is in a folder, `depth` levels down, in order. `.git` and links out of the repository are not.
    pub fn contents(&self, folder: &Path, depth: Option<usize>) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut waiting = Vec::from_iter(self.is_folder(folder).then(|| (folder.to_owned(), depth)));
        let mut entered = std::collections::HashSet::new();
        while let Some((folder, depth)) = waiting.pop() {
            let mut walk = WalkBuilder::new(folder);
            walk.standard_filters(false).max_depth(depth).filter_entry(|entry| entry.file_name() != ".git");
            for entry in walk.build().flatten().filter(|entry| entry.depth() > 0) {
                let path = entry.path();
                if entry.path_is_symlink() && !self.holds(path) {
                    continue;
                }
                if entry.path_is_symlink() && path.is_dir() && entered.insert(path.canonicalize().ok()) {
                    waiting.push((path.to_owned(), depth.map(|depth| depth - entry.depth())));
                }
                found.push(entry.into_path());
            }
        }
        found.sort();
        found
    }

    /// The folder that `[sources]` gives for a URL, or for the start of it.
    pub fn mapped(&self, url: &Url) -> Option<PathBuf> {
        let within = |(start, folder): (&String, &PathBuf)| {
            url.after(&Url::new(start)).map(|rest| (rest.len(), normalise(&folder.join(rest))))
        };
        self.options.sources.iter().filter_map(within).min().map(|(_, folder)| folder)
    }

    /// The top folder of the Git repository at `url`, if it is on this machine. `from` is the
    /// repository that names it, and `path` is what is wanted there.
    pub fn checkout_of(&self, url: &Url, from: &Path, path: &str) -> Option<PathBuf> {
        let remotes = |root: &'_ Root| root.remotes.get_or_init(|| url::remotes_of(&root.path)).clone();
        let cloned =
            || self.roots.iter().find(|root| remotes(root).contains(url)).map(|root| root.path.clone());
        // A fork keeps the name. With no remote to go by, the path must speak for itself.
        let likely = || {
            let known = remotes(self.roots.iter().find(|root| root.path == from)?);
            let may_be_it = known.is_empty() || known.iter().any(|remote| remote.name() == url.name());
            (may_be_it && within(from, path).exists()).then(|| from.to_owned())
        };
        self.mapped(url).or_else(cloned).or_else(likely)
    }
}

/// The path that a deployer means by `path`, whose leading `/` is `folder` itself.
pub fn within(folder: &Path, path: &str) -> PathBuf {
    normalise(&folder.join(path.trim_start_matches('/')))
}

/// The folder that has `.git`. With none, the current folder, or the path itself if it is elsewhere.
fn root_of(path: &Path, here: &Path) -> PathBuf {
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let top = folder.ancestors().find(|folder| folder.join(".git").exists());
    top.unwrap_or(if path.starts_with(here) { here } else { folder }).to_owned()
}
