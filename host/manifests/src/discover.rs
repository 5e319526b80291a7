//! Which files, charts and kustomizations the paths on a command line stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::anyhow;
use ignore::{DirEntry, WalkBuilder};

use crate::Input;
use crate::render::kustomize;
use crate::repository::Repository;
use crate::skip::Skip;
use crate::source::display_name;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// One thing to read.
pub struct Found {
    /// As it was typed.
    pub path: PathBuf,
    /// From the root of the file system.
    pub full_path: PathBuf,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    NamedFile,
    File,
    Kustomization,
    Chart,
}

/// Each once, in order of path. What could not be searched goes into `rest`.
pub fn search(paths: &[PathBuf], repository: &Repository, rest: &mut Input) -> Vec<Found> {
    let mut search = Search { repository, rest, found: Vec::new(), entered: Arc::default() };
    for path in paths {
        if search.is_excluded(path) {
            continue;
        }
        if repository.here.join(path).is_dir() && path != Path::new("-") {
            search.walk(path);
        } else {
            search.add(path.clone(), Form::NamedFile);
        }
    }
    let mut found = search.found;
    found.sort_by(|a, b| (&a.full_path, a.form).cmp(&(&b.full_path, b.form)));
    found.dedup_by(|a, b| a.full_path == b.full_path);
    found
}

struct Search<'a> {
    repository: &'a Repository,
    rest: &'a mut Input,
    found: Vec<Found>,
    /// Every folder so far, with links resolved.
    entered: Arc<Mutex<HashSet<PathBuf>>>,
}

impl Search<'_> {
    /// Links come last, so that a folder is found under its own name if it can be.
    fn walk(&mut self, root: &Path) {
        let mut waiting = vec![root.to_owned()];
        while let Some(folder) = waiting.pop() {
            waiting.extend(self.walk_up_to_links(&folder).into_iter().rev());
        }
    }

    /// Returns the links to folders.
    fn walk_up_to_links(&mut self, typed: &Path) -> Vec<PathBuf> {
        let root = self.repository.here.join(typed);
        let real = root.canonicalize().unwrap_or_else(|_| root.clone());
        let (entered, top) = (self.entered.clone(), root.clone());
        let enter = move |folder: &Path| {
            let folder = real.join(folder.strip_prefix(&top).unwrap_or(folder));
            entered.lock().unwrap_or_else(PoisonError::into_inner).insert(folder)
        };
        if !enter(&root) {
            return Vec::new();
        }
        let is_folder = |entry: &DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
        let mut walk = WalkBuilder::new(&root);
        // A checkout without its `.git`, as in a container build, has the same files ignored.
        walk.require_git(false)
            .git_global(false)
            .filter_entry(move |entry| !is_folder(entry) || enter(entry.path()));
        let (mut links, mut excluded) = (Vec::new(), None::<PathBuf>);
        for entry in walk.build() {
            let entry = match entry {
                Ok(entry)
                    if entry.depth() == 0
                        || excluded.as_ref().is_some_and(|folder| entry.path().starts_with(folder)) =>
                {
                    continue;
                }
                Ok(entry) => entry,
                Err(error) => {
                    self.rest.errors.push(anyhow!("cannot search {error}"));
                    continue;
                }
            };
            let path = typed.join(entry.path().strip_prefix(&root).unwrap_or(entry.path()));
            let is_link = entry.path_is_symlink();
            let holds_more = is_folder(&entry) || is_link && entry.path().is_dir();
            let form =
                form_of(&path).filter(|_| is_link || entry.file_type().is_some_and(|kind| kind.is_file()));
            if !holds_more && form.is_none() {
            } else if self.is_excluded(&path) {
                excluded = Some(entry.into_path());
            } else if is_link && !self.repository.holds(&normalise(entry.path())) {
                let help = "name it on the command line";
                self.rest.skipped.push(Skip::new(
                    display_name(&path),
                    "it is a link that leads outside the repository",
                    help,
                ));
            } else if holds_more {
                links.extend(is_link.then_some(path));
            } else if let Some(form) = form {
                self.add(if form == Form::File { path } else { path.with_file_name("") }, form);
            }
        }
        links.sort();
        links
    }

    fn is_excluded(&mut self, path: &Path) -> bool {
        let is_excluded =
            !self.repository.options.exclude.is_empty() && self.repository.is_excluded(&self.full(path));
        self.rest.skipped.extend(is_excluded.then(|| Skip::excluded(display_name(path))));
        is_excluded
    }

    fn add(&mut self, path: PathBuf, form: Form) {
        self.found.push(Found { full_path: self.full(&path), path, form });
    }

    fn full(&self, path: &Path) -> PathBuf {
        normalise(&self.repository.here.join(path))
    }
}

fn form_of(path: &Path) -> Option<Form> {
    match path.file_name()?.to_str() {
        Some("Chart.yaml") => Some(Form::Chart),
        Some(name) if kustomize::FILE_NAMES.contains(&name) => Some(Form::Kustomization),
        _ => path
            .extension()
            .filter(|end| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)))
            .map(|_| Form::File),
    }
}

/// Drops `.` and `..` without touching the file system.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            std::path::Component::CurDir => {}
            std::path::Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}
