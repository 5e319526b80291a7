//! Enough of a kustomization to know which files are only parts of it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::discover::{Origin, normalise};
use super::read_text;
use super::syntax::limits::OBJECT_BYTES;
use super::syntax::yaml;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Their strings are no paths, although a folder may well have the same name.
const KEYS_OF_NAMES: [&str; 6] =
    ["apiVersion", "buildMetadata", "kind", "namePrefix", "nameSuffix", "namespace"];

/// One that cannot be read is empty here, and left for kustomize to explain.
pub struct Kustomization {
    /// Every local file and folder that it names.
    pub parts: Vec<PathBuf>,
    pub is_component: bool,
    patches: HashSet<PathBuf>,
    /// Building it would download something.
    pub has_remote_parts: bool,
    pub mentions_secrets: bool,
}

impl Kustomization {
    pub fn read(folder: &Path) -> Self {
        let content = file_in(folder).map(|file| read_yaml(&file)).unwrap_or_default();
        let (mut parts, mut patches, mut has_remote_parts) = (Vec::new(), HashSet::new(), false);
        let fields = content.as_object().into_iter().flatten();
        for (key, field) in fields.filter(|(key, _)| !KEYS_OF_NAMES.contains(&key.as_str())) {
            // An entry of several lines is an inline patch.
            for name in one_or_many(field).iter().flat_map(paths_in).filter(|name| !name.contains('\n')) {
                let path = normalise(&folder.join(name));
                has_remote_parts |= is_remote(name) && !path.exists();
                if key.starts_with("patches") {
                    patches.insert(path.clone());
                }
                parts.extend(Some(path).filter(|path| *path != normalise(folder)));
            }
        }
        let mentions_secrets = content.to_string().to_lowercase().contains("secret");
        Self {
            mentions_secrets,
            parts,
            is_component: content["kind"] == "Component",
            patches,
            has_remote_parts,
        }
    }
}

fn one_or_many(field: &Value) -> &[Value] {
    field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice)
}

/// The paths in a resource, a patch or a generator, whose files may be written `key=path`.
fn paths_in(entry: &Value) -> impl Iterator<Item = &str> {
    let of_generator = ["files", "envs", "env"].into_iter().flat_map(|key| one_or_many(&entry[key]));
    let of_generator = of_generator.filter_map(Value::as_str).map(|file| match file.split_once('=') {
        Some((key, path)) if !key.contains('/') => path,
        _ => file,
    });
    entry.as_str().or(entry["path"].as_str()).into_iter().chain(of_generator)
}

fn is_remote(name: &str) -> bool {
    let first_part = name.split('/').next().unwrap_or_default();
    first_part.contains([':', '@']) || first_part.eq_ignore_ascii_case("github.com")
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

/// Whether `test` holds of the folder's kustomization, or of any that it builds on.
pub fn any_from(folder: &Path, test: impl Fn(&Kustomization) -> bool) -> bool {
    let (mut seen, mut waiting) = (HashSet::new(), vec![folder.to_owned()]);
    while let Some(folder) = waiting.pop() {
        let kustomization = Kustomization::read(&folder);
        if test(&kustomization) {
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
        let tree = yaml::skim(&text[span]).ok()?;
        let root = tree.root().filter(|root| tree.json_bytes(*root) <= OBJECT_BYTES)?;
        serde_json::from_str(&tree.to_json(root)).ok()
    });
    first.unwrap_or_default()
}
