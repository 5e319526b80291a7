//! What the tests and benchmarks share.

pub mod cluster;
pub mod fixtures;
pub mod gitops;
pub mod samples;
pub mod serve;

mod command;

use std::fs;
use std::path::{Path, PathBuf};

pub use command::{Run, Sandbox, binary, rollguard, run};
pub use test_bundles as bundles;

/// A path inside the repository.
pub fn repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a workspace").join(path)
}

/// Every file below `folder`, in order of path.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let below = |path: PathBuf| if path.is_dir() { files_below(&path) } else { vec![path] };
    entries_of(folder).into_iter().flat_map(below).collect()
}

/// The files and folders in `folder`, in order of name.
pub fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}
