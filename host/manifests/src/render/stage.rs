//! The folder that a renderer runs in.
//!
//! It holds copies, so a renderer can read nothing else and writes nothing into the working tree.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use sha2::{Digest, Sha256};

use crate::repository::File;

#[derive(Clone, Debug, Default)]
pub struct Stage(BTreeMap<PathBuf, Arc<File>>);

impl Stage {
    pub fn add(&mut self, path: impl Into<PathBuf>, file: Arc<File>) {
        self.0.insert(path.into(), file);
    }

    pub fn get(&self, path: &Path) -> Option<&Arc<File>> {
        self.0.get(path)
    }

    pub fn files(&self) -> impl Iterator<Item = (&PathBuf, &Arc<File>)> {
        self.0.iter()
    }

    pub fn hash_into(&self, hash: &mut Sha256) {
        for (path, file) in &self.0 {
            hash.update(path.as_os_str().as_encoded_bytes());
            hash.update([0]);
            hash.update(file.digest);
        }
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        for (path, file) in &self.0 {
            if !path.components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(io::Error::other(format!("{} is not a valid name", path.display())));
            }
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, &file.bytes)?;
        }
        Ok(())
    }
}
