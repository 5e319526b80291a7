//! The git generator, for directories and for files.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Origin;
use super::generator::{Element, Generators};
use super::json::{self, Object};
use super::names::normalize;
use crate::patterns::{Dialect, Pattern};

/// What compiling a pattern costs, and trying it on one path.
const COMPILE_COST: usize = 4096;
const MATCH_COST: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Folders,
    Files,
}

/// Each repository's sorted paths, kept because a matrix runs its second generator many times.
#[derive(Default)]
pub(super) struct Listings(RefCell<BTreeMap<(String, Kind), Vec<String>>>);

impl Generators<'_> {
    pub(super) fn git(&self, git: &Value) -> Result<Vec<Element>, String> {
        let url = json::text(&git["repoURL"]);
        let repository = self.templates.repository;
        if !repository.is_available(url) {
            return Err(format!("`{url}` is another repository; map it under `[sources]` in rollguard.toml"));
        }
        let mut elements = Vec::new();
        match (json::items(&git["directories"]), json::items(&git["files"])) {
            ([], []) => return Err("a git generator needs `directories` or `files`".into()),
            ([], files) => {
                for path in self.matching(url, Kind::Files, files)? {
                    let in_file = |error: String| format!("cannot use `{path}`: {error}");
                    let content = repository.read_yaml(url, &path).map_err(in_file)?;
                    let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
                    for item in content.as_array().map_or(std::slice::from_ref(&content), Vec::as_slice) {
                        let mut parameters = self.parameters(item).map_err(in_file)?;
                        self.add_path(git, folder, Some(name), &mut parameters)?;
                        let origins = vec![Origin::File { url: url.to_owned(), path: path.clone() }];
                        elements.push(Element { parameters, origins });
                    }
                }
            }
            (directories, _) => {
                for folder in self.matching(url, Kind::Folders, directories)? {
                    let mut parameters = Object::new();
                    self.add_path(git, &folder, None, &mut parameters)?;
                    elements.push(Element { parameters, origins: Vec::new() });
                }
            }
        }
        for element in &mut elements {
            self.add_values(git, &mut element.parameters)?;
        }
        Ok(elements)
    }

    /// The paths that a rule includes and none excludes, whatever the rules' order.
    fn matching(&self, url: &str, kind: Kind, rules: &[Value]) -> Result<Vec<String>, String> {
        let mut listings = self.listings.0.borrow_mut();
        let paths = listings.entry((url.to_owned(), kind)).or_insert_with(|| self.listing(url, kind));
        self.templates.budget.spend((COMPILE_COST + MATCH_COST * paths.len()).saturating_mul(rules.len()))?;
        let compile = |exclude: bool| -> Vec<Pattern> {
            let rules = rules.iter().filter(|rule| (rule["exclude"] == true) == exclude);
            rules.flat_map(|rule| patterns(json::text(&rule["path"]), kind)).collect()
        };
        let (included, excluded) = (compile(false), compile(true));
        let any = |patterns: &[Pattern], path: &str| patterns.iter().any(|pattern| pattern.matches(path));
        Ok(paths.iter().filter(|path| any(&included, path) && !any(&excluded, path)).cloned().collect())
    }

    fn listing(&self, url: &str, kind: Kind) -> Vec<String> {
        let repository = self.templates.repository;
        let mut paths = if kind == Kind::Files { repository.files(url) } else { repository.folders(url) };
        if kind == Kind::Folders {
            paths.retain(|path| path.split('/').all(|name| !name.is_empty() && !name.starts_with('.')));
        }
        paths.sort();
        paths
    }

    fn add_path(&self, git: &Value, folder: &str, file: Option<&str>, to: &mut Object) -> Result<(), String> {
        let basename = folder.rsplit('/').next().unwrap_or(folder);
        let mut fields = Object::new();
        for (field, name) in [("basename", Some(basename)), ("filename", file)] {
            if let Some(name) = name {
                fields.insert(field.into(), name.into());
                fields.insert(format!("{field}Normalized"), normalize(name).into());
            }
        }
        let prefix = json::text(&git["pathParamPrefix"]);
        let mut added = Object::new();
        if self.templates.is_go() {
            fields.insert("path".into(), folder.into());
            fields.insert("segments".into(), folder.split('/').collect());
            match prefix {
                "" => added.insert("path".into(), fields.into()),
                _ => added.insert(prefix.into(), json!({"path": fields})),
            };
        } else {
            let path = if prefix.is_empty() { "path".to_owned() } else { format!("{prefix}.path") };
            added.extend(fields.into_iter().map(|(field, name)| (format!("{path}.{field}"), name)));
            added
                .extend(folder.split('/').enumerate().map(|(i, name)| (format!("{path}[{i}]"), name.into())));
            added.insert(path, folder.into());
        }
        self.templates.budget.spend_on_entries(&added)?;
        to.extend(added);
        Ok(())
    }
}

fn patterns(path: &str, kind: Kind) -> Vec<Pattern> {
    if kind == Kind::Folders {
        return vec![Pattern::new(path, Dialect::Segments)];
    }
    // By default Argo CD hands the pattern to `git ls-files`, where a folder stands for all below it.
    let path = path.trim_start_matches("./");
    let mut patterns = vec![Pattern::new(path, Dialect::Text)];
    if !path.contains(['*', '?', '[']) {
        patterns.push(Pattern::new(&format!("{}/*", path.trim_end_matches('/')), Dialect::Text));
    }
    patterns
}
