//! Turns files into objects that remember where they were written.

pub mod syntax;

mod discover;
mod documents;
mod encoding;
mod kustomization;
mod lines;
mod manifest;
mod object_ref;
mod objects;
mod render;
mod source;
mod template;

use std::path::Path;

use rayon::prelude::*;

use discover::Origin;
pub use discover::normalise;
pub use encoding::{Encoding, read_text};
pub use manifest::{Definitions, Layout, Manifest, Manifests};
pub use object_ref::ObjectRef;
pub use source::{Position, SourceFile};

/// All that could be read, and what could not.
#[derive(Default)]
#[non_exhaustive]
pub struct Input {
    /// In order of path, then as written.
    pub manifests: Manifests,
    /// Each names the file, the line and the cause.
    pub errors: Vec<anyhow::Error>,
    /// What was passed over that the user may have expected to be read.
    pub notes: Vec<String>,
}

impl Input {
    fn failed(error: anyhow::Error) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }
}

/// Reads files, folders and `-`. A broken file does not stop the others.
pub fn read(paths: &[impl AsRef<Path>]) -> Input {
    let paths: Vec<_> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    let (origins, errors) = discover::origins(&paths);
    let mut input = Input { errors, ..Input::default() };
    for part in origins.par_iter().map(read_origin).collect::<Vec<_>>() {
        input.manifests.extend(part.manifests);
        input.errors.extend(part.errors);
        input.notes.extend(part.notes);
    }
    input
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

fn read_origin(origin: &Origin) -> Input {
    let read = match origin {
        Origin::File { path, named } => SourceFile::open(path).map(|file| documents::read(file, *named)),
        Origin::Patch(path) => {
            let note =
                format!("skipped {}: it is a kustomize patch; check its folder instead", path.display());
            Ok(Input { notes: vec![note], ..Input::default() })
        }
        Origin::Rendered { folder, renderer } => renderer.read(folder),
    };
    read.unwrap_or_else(Input::failed)
}
