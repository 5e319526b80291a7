//! Enough of a kustomization to know which files are only parts of it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::discover::{Origin, normalise};
use super::read_text;
use super::syntax::limits::OBJECT_BYTES;
use super::syntax::yaml;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// One that cannot be read is empty here, and left for kustomize to explain.
pub struct Kustomization {
    /// Every local file and folder that it names.
    pub parts: Vec<PathBuf>,
    pub is_component: bool,
    patches: HashSet<PathBuf>,
    has_remote_parts: bool,
}

impl Kustomization {
    pub fn read(folder: &Path) -> Self {
        let content = file_in(folder).map(|file| read_yaml(&file)).unwrap_or_default();
        let (mut parts, mut patches, mut has_remote_parts) = (Vec::new(), HashSet::new(), false);
        for (key, field) in content.as_object().into_iter().flatten() {
            let entries = field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice);
            let names = entries.iter().filter_map(|entry| entry.as_str().or(entry["path"].as_str()));
            // An entry of several lines is an inline patch.
            for name in names.filter(|name| !name.contains('\n')) {
                let path = normalise(&folder.join(name));
                has_remote_parts |=
                    name.contains("://") || name.starts_with("git@") || name.starts_with("github.com");
                if key.starts_with("patches") {
                    patches.insert(path.clone());
                }
                parts.extend(Some(path).filter(|path| *path != normalise(folder)));
            }
        }
        Self { parts, is_component: content["kind"] == "Component", patches, has_remote_parts }
    }
}

pub fn file_in(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

/// Finds the files that a kustomization in one of their enclosing folders uses as patches.
pub fn mark_patches(origins: &mut [Origin], current_folder: &Path) {
    let mut patches = HashMap::new();
    for origin in origins {
        let Origin::File { path, .. } = origin else { continue };
        let whole = normalise(&current_folder.join(&*path));
        let is_patch = whole.ancestors().skip(1).any(|folder| {
            if !patches.contains_key(folder) {
                patches.insert(folder.to_owned(), Kustomization::read(folder).patches);
            }
            patches[folder].contains(&whole)
        });
        if is_patch {
            *origin = Origin::Patch(path.clone());
        }
    }
}

/// Whether building the folder would download anything.
pub fn reaches_the_network(folder: &Path) -> bool {
    let (mut seen, mut waiting) = (HashSet::new(), vec![folder.to_owned()]);
    while let Some(folder) = waiting.pop() {
        let kustomization = Kustomization::read(&folder);
        if kustomization.has_remote_parts {
            return true;
        }
        let is_new_folder =
            |part: &PathBuf| part.is_dir() && part.canonicalize().is_ok_and(|real| seen.insert(real));
        waiting.extend(kustomization.parts.into_iter().filter(is_new_folder));
    }
    false
}

/// The first document of a file; null if it cannot be read.
pub fn read_yaml(file: &Path) -> Value {
    let text = read_text(file).map(|(text, _)| text).unwrap_or_default();
    let first = yaml::split(&text).into_iter().find_map(|span| {
        let tree = yaml::parse(&text[span]).ok()?;
        let root = tree.root().filter(|root| tree.json_bytes(*root) <= OBJECT_BYTES)?;
        serde_json::from_str(&tree.to_json(root)).ok()
    });
    first.unwrap_or_default()
}
