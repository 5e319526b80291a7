//! Folders that kustomize or Helm turns into manifests.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::discover::{Origin, normalise};
use super::kustomization::{self, Kustomization, read_yaml};
use super::source::display_name;
use super::syntax::limits::FILE_BYTES;
use super::{Input, SourceFile, documents};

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
            name => kustomization::FILE_NAMES.contains(&name).then_some(Self::Kustomize),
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
        if self == Self::Kustomize && kustomization::any_from(folder, |part| part.has_remote_parts) {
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
            let cause = String::from_utf8_lossy(&output.stderr);
            // kustomize quotes a malformed literal of a `secretGenerator` without saying what it is.
            if cause.to_lowercase().contains("secret")
                || kustomization::any_from(folder, |part| part.mentions_secrets)
            {
                bail!(
                    "{name}: `{program} {verb}` failed; run it to see why, since its words may quote a Secret"
                );
            }
            bail!("{name}: `{program} {verb}` failed: {}", cause.trim());
        }
        ensure!(
            output.stdout.len() <= FILE_BYTES,
            "{name}: {program} printed more than {} MiB",
            FILE_BYTES >> 20
        );
        let text = String::from_utf8(output.stdout)
            .with_context(|| format!("{name}: {program} did not print text"))?;
        let mut file = SourceFile::new(&format!("{name} ({program} {verb})"), text);
        file.path = match self {
            Self::Kustomize => kustomization::file_in(folder).unwrap_or_default(),
            Self::Helm => folder.join("Chart.yaml"),
        };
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
            Origin::File { .. } | Origin::Patch(_) => None,
        })
        .collect();
    if rendered.is_empty() {
        return origins;
    }
    let kustomizations = rendered.iter().filter(|(_, renderer)| **renderer == Renderer::Kustomize);
    let parts: HashSet<_> =
        kustomizations.flat_map(|(folder, _)| Kustomization::read(folder).parts).collect();
    origins.retain(|origin| match origin {
        Origin::File { named: true, .. } | Origin::Patch(_) => true,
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
