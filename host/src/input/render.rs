//! Folders that kustomize or Helm turns into manifests.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::discover::{Origin, normalise};
use super::source::display_name;
use super::{Input, SourceFile, documents, read_text, yaml};

const KUSTOMIZATION_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Clone, Copy, PartialEq)]
pub enum Renderer {
    Kustomize,
    Helm,
}

impl Renderer {
    /// The renderer of the folder that holds this file, if it is one that marks such a folder.
    pub fn marked_by(file: &Path) -> Option<Self> {
        match file.file_name()?.to_str()? {
            "Chart.yaml" => Some(Self::Helm),
            name => KUSTOMIZATION_NAMES.contains(&name).then_some(Self::Kustomize),
        }
    }

    pub fn read(self, folder: &Path) -> Result<Input> {
        let (program, verb) = match self {
            Self::Kustomize => ("kustomize", "build"),
            Self::Helm => ("helm", "template"),
        };
        let name = display_name(folder);
        let skipped = |why: &str| {
            let note = format!("skipped {name}: {why}; use `{program} {verb} {name} | rollguard check -`");
            Ok(Input { notes: vec![note], ..Input::default() })
        };
        if self == Self::Kustomize && reaches_the_network(folder) {
            return skipped("it has remote resources, and rollguard does not use the network");
        }
        // The leading `.` keeps a folder's name from being taken for a flag or a chart repository.
        let output = match Command::new(program)
            .arg(verb)
            .arg(Path::new(".").join(folder))
            .stdin(Stdio::null())
            .output()
        {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return skipped(&format!("{program} is not on PATH"));
            }
            output => output.with_context(|| format!("cannot run {program}"))?,
        };
        if !output.status.success() {
            bail!("{name}: `{program} {verb}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        }
        let text = String::from_utf8(output.stdout)
            .with_context(|| format!("{name}: {program} did not print text"))?;
        let mut file = SourceFile::new(&format!("{name} ({program} {verb})"), text);
        file.path = folder.join(program);
        Ok(documents::read(file, true))
    }
}

/// Drops what is only a part of something rendered: the files in its folder or that it lists, a
/// base that an overlay builds on, and a chart inside another.
pub fn claim_files(mut origins: Vec<Origin>) -> Vec<Origin> {
    let rendered: HashMap<_, _> = origins
        .iter()
        .filter_map(|origin| match origin {
            Origin::Rendered { folder, renderer } => Some((normalise(folder), *renderer)),
            Origin::File { .. } => None,
        })
        .collect();
    if rendered.is_empty() {
        return origins;
    }
    let kustomizations = rendered.iter().filter(|(_, renderer)| **renderer == Renderer::Kustomize);
    let parts: HashSet<_> =
        kustomizations.flat_map(|(folder, _)| Kustomization::read(folder).parts).collect();
    origins.retain(|origin| match origin {
        Origin::File { named: true, .. } => true,
        Origin::File { path, .. } => {
            let path = normalise(path);
            !parts.contains(&path) && !path.ancestors().any(|folder| rendered.contains_key(folder))
        }
        Origin::Rendered { folder, renderer } => {
            let path = normalise(folder);
            let in_chart = path.ancestors().skip(1).any(|outer| rendered.get(outer) == Some(&Renderer::Helm));
            let is_fragment = match renderer {
                Renderer::Kustomize => parts.contains(&path) || Kustomization::read(folder).is_component,
                Renderer::Helm => read_yaml(&folder.join("Chart.yaml"))["type"] == "library",
            };
            !in_chart && !is_fragment
        }
    });
    origins
}

/// Whether text has the actions of a Go template. Argo's own `{{args.name}}` is not one.
pub fn is_template(text: &str) -> bool {
    let starts =
        [".", "$", "/*", "if ", "include ", "range ", "with ", "template ", "define ", "toYaml ", "tpl "];
    let mut actions = text.split("{{").skip(1).map(|action| action.trim_start_matches(['-', ' ']));
    actions.any(|action| starts.iter().any(|start| action.starts_with(start)))
}

/// What a kustomization is made of. One that cannot be read is left for kustomize to explain.
struct Kustomization {
    /// Local files and folders.
    parts: Vec<PathBuf>,
    has_remote_parts: bool,
    is_component: bool,
}

impl Kustomization {
    fn read(folder: &Path) -> Self {
        let file = KUSTOMIZATION_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file());
        let content = file.map(|file| read_yaml(&file)).unwrap_or_default();
        let fields = content.as_object().into_iter().flat_map(|fields| fields.values());
        let entries =
            fields.flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice));
        let names: Vec<_> = entries.filter_map(|entry| entry.as_str().or(entry["path"].as_str())).collect();

        let is_url =
            |name: &str| name.contains("://") || name.starts_with("git@") || name.starts_with("github.com");
        let own = normalise(folder);
        Self {
            parts: names
                .iter()
                .map(|name| normalise(&folder.join(name)))
                .filter(|part| *part != own)
                .collect(),
            has_remote_parts: names.iter().any(|name| !name.contains('\n') && is_url(name)),
            is_component: content["kind"] == "Component",
        }
    }
}

fn reaches_the_network(folder: &Path) -> bool {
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
fn read_yaml(file: &Path) -> Value {
    let text = read_text(file).map(|(text, _)| text).unwrap_or_default();
    let first = yaml::split(&text).into_iter().find_map(|span| {
        let tree = yaml::parse(&text[span]).ok()?;
        let root = tree.root().filter(|root| tree.json_bytes(*root) <= super::limits::OBJECT_BYTES)?;
        serde_json::from_str(&tree.to_json(root)).ok()
    });
    first.unwrap_or_default()
}
