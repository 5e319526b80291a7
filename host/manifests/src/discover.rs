//! Which files the paths on a command line stand for.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use ignore::WalkBuilder;

use super::kustomization;
use super::render::{self, Renderer};

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

/// One thing to read.
pub enum Origin {
    File {
        path: PathBuf,
        named: bool,
    },
    Rendered {
        folder: PathBuf,
        renderer: Renderer,
    },
    /// Only part of an object, which a kustomization outside the input applies.
    Patch(PathBuf),
}

impl Origin {
    fn path(&self) -> &Path {
        match self {
            Self::File { path, .. } | Self::Rendered { folder: path, .. } | Self::Patch(path) => path,
        }
    }
}

/// Each origin once, in order of path, and the paths that could not be searched.
pub fn origins(paths: &[PathBuf]) -> (Vec<Origin>, Vec<anyhow::Error>) {
    let (mut origins, mut errors) = (Vec::new(), Vec::new());
    for path in paths {
        if path.is_dir() && path != Path::new("-") {
            walk(path, &mut origins, &mut errors);
        } else {
            origins.push(Origin::File { path: path.clone(), named: true });
        }
    }
    let here = std::env::current_dir().unwrap_or_default();
    let mut origins = render::claim_files(origins);
    kustomization::mark_patches(&mut origins, &here);

    let is_found = |origin: &Origin| !matches!(origin, Origin::File { named: true, .. });
    origins.sort_by_cached_key(|origin| (normalise(&here.join(origin.path())), is_found(origin)));
    origins.dedup_by(|a, b| {
        a.path().file_name() == b.path().file_name()
            && normalise(&here.join(a.path())) == normalise(&here.join(b.path()))
    });
    (origins, errors)
}

fn walk(root: &Path, origins: &mut Vec<Origin>, errors: &mut Vec<anyhow::Error>) {
    // A checkout without its `.git`, as in a container build, has the same files ignored.
    for entry in WalkBuilder::new(root).require_git(false).git_global(false).follow_links(true).build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                if let Some(renderer) = Renderer::marked_by(entry.path()) {
                    let folder = entry.path().parent().unwrap_or(root).to_owned();
                    origins.push(Origin::Rendered { folder, renderer });
                } else if is_manifest_name(entry.path()) {
                    origins.push(Origin::File { path: entry.into_path(), named: false });
                }
            }
            Ok(_) => {}
            Err(error) if is_harmless(&error) => {}
            Err(error) => errors.push(anyhow!("cannot search {error}")),
        }
    }
}

fn is_manifest_name(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// A link back into the folder being searched, or a broken link that names no manifest, hides nothing.
fn is_harmless(error: &ignore::Error) -> bool {
    match error {
        ignore::Error::Loop { .. } => true,
        ignore::Error::WithPath { path, .. } if path.is_symlink() && !path.exists() => {
            !is_manifest_name(path)
        }
        ignore::Error::WithDepth { err, .. } | ignore::Error::WithPath { err, .. } => is_harmless(err),
        _ => false,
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
