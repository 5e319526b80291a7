//! Turns files and repositories into objects that remember where they were written.
//!
//! [`Survey`] finds what is deployed: `deploy` reads Argo CD's and Flux's objects, `render` runs Helm
//! and kustomize, and `trace` leads from their output back to the line to edit.

pub mod syntax;

mod deploy;
mod discover;
mod documents;
mod encoding;
mod json;
mod lines;
mod manifest;
mod object_ref;
mod objects;
mod once;
mod options;
mod render;
mod repository;
mod skip;
mod source;
mod survey;
mod target;
mod template;
mod trace;

use std::collections::HashSet;
use std::path::Path;

pub use deploy::is_deployer;
pub use discover::normalise;
pub use encoding::{Encoding, read_text};
pub use manifest::{Definitions, Layout, Manifest, Manifests};
pub use object_ref::ObjectRef;
pub use options::{ChartValues, Options, Progress};
pub use render::UNKNOWN;
pub use render::kustomize::as_built;
pub use skip::Skip;
pub use source::{Position, SourceFile};
pub use survey::Survey;
pub use target::{Rename, Target};

/// All that could be read, and what could not.
#[derive(Default)]
#[non_exhaustive]
pub struct Input {
    /// In order of path, then as written. What a deployer applies comes after it.
    pub manifests: Manifests,
    /// Each names the file, the line and the cause.
    pub errors: Vec<anyhow::Error>,
    /// What the user may have expected to be read, and was not.
    pub skipped: Vec<Skip>,
}

impl Input {
    fn failed(error: anyhow::Error) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }

    fn add(&mut self, other: &Self) {
        self.manifests.extend_from_slice(&other.manifests);
        self.errors.extend(other.errors.iter().map(|error| anyhow::anyhow!("{error:#}")));
        self.skipped.extend_from_slice(&other.skipped);
    }

    /// Many deployers may meet one broken file, or lack one dependency.
    fn without_repeats(mut self) -> Self {
        let (mut errors, mut skips) = (HashSet::new(), HashSet::new());
        self.errors.retain(|error| errors.insert(error.to_string()));
        self.skipped.retain(|skip| skips.insert(skip.clone()));
        self.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        self
    }
}

/// Reads files, folders and `-`, and renders the charts and kustomizations among them. A broken file
/// does not stop the others.
pub fn read(paths: &[impl AsRef<Path>]) -> Input {
    read_with(paths, Options::default())
}

pub fn read_with(paths: &[impl AsRef<Path>], options: Options) -> Input {
    let paths: Vec<_> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    Survey::of(&paths, options).map_or_else(Input::failed, Survey::read)
}

/// Reads text that is meant to hold only Kubernetes objects. `name` is for messages.
pub fn parse(name: &str, text: String) -> Input {
    documents::read(SourceFile::new(name, text), true)
}

/// The objects that `file` would hold if it had this text.
pub fn reread(file: &SourceFile, text: String) -> Input {
    let mut edited = SourceFile::new(&file.name, text);
    (edited.path, edited.stored_as) = (file.path.clone(), file.stored_as);
    documents::read(edited, false)
}
