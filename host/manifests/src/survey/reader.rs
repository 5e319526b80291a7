//! Reads each file of manifests once, however many deployers apply it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::discover::{Form, Found};
use crate::render::Renderer;
use crate::repository::Repository;
use crate::source::display_name;
use crate::{Input, SourceFile, documents};

pub struct Reader {
    pub repository: Repository,
    pub renderer: Arc<Renderer>,
    files: Mutex<HashMap<PathBuf, Arc<Input>>>,
}

impl Reader {
    pub fn new(repository: Repository, renderer: Arc<Renderer>) -> Self {
        Self { repository, renderer, files: Mutex::default() }
    }

    pub fn found(&self, found: &Found) -> Arc<Input> {
        let path = if self.repository.options.here.is_some() { &found.full_path } else { &found.path };
        self.keep(&found.full_path, read(path, &display_name(&found.path), found.form == Form::NamedFile))
    }

    /// A file that a deployer names.
    pub fn file(&self, path: &Path) -> Arc<Input> {
        let known = self.files.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned();
        known.unwrap_or_else(|| self.keep(path, read(path, &self.repository.name(path), false)))
    }

    fn keep(&self, path: &Path, input: Input) -> Arc<Input> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        files.entry(path.to_owned()).or_insert(Arc::new(input)).clone()
    }
}

fn read(path: &Path, name: &str, is_named: bool) -> Input {
    SourceFile::open(path, name).map_or_else(Input::failed, |file| documents::read(file, is_named))
}
