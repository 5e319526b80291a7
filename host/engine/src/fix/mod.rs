//! `--fix`: repairs made to the text, so that comments and layout stay.
//!
//! An edit is kept only if the file then reads as exactly the old objects with that edit applied.
//! That turns away whatever would reach further, such as a change to an anchored value.

mod diff;
mod meaning;
mod safe;
mod save;
mod splice;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use rollguard_manifests::{Manifest, Manifests, SourceFile};

use crate::check::{Diagnostic, Report};

/// One repair can uncover another, but not endlessly.
const MOST_PASSES: usize = 10;

/// Whether a finding has a repair that lies within one file on disk.
pub fn is_possible(diagnostic: &Diagnostic) -> bool {
    file_to_edit(diagnostic).is_some()
}

fn file_to_edit(diagnostic: &Diagnostic) -> Option<&Arc<SourceFile>> {
    let mut files = diagnostic.fix.iter().map(|(manifest, _)| manifest.layout().map(|layout| layout.file));
    let first = files.next()??;
    (first.stored_as.is_some() && files.all(|file| file.is_some_and(|file| Arc::ptr_eq(file, first))))
        .then_some(first)
}

/// The repairs so far, which are only in memory until they are saved.
#[derive(Default)]
pub struct Repairs {
    files: BTreeMap<PathBuf, Repaired>,
}

struct Repaired {
    original: Arc<SourceFile>,
    latest: Arc<SourceFile>,
    findings: usize,
}

impl Repairs {
    pub fn count(&self) -> usize {
        self.files.values().map(|file| file.findings).sum()
    }

    /// Repairs what `check` finds, and returns what it finds after that. With `must_save` it writes the
    /// files, and one that cannot be written is reported as it was.
    pub fn make(
        &mut self,
        manifests: &mut Manifests,
        must_save: bool,
        mut check: impl FnMut(&Manifests) -> Result<Report>,
    ) -> Result<Report> {
        let originals = manifests.clone();
        let mut report = check(manifests)?;
        for _ in 0..MOST_PASSES {
            if !self.apply(&report.diagnostics, manifests) {
                break;
            }
            report = check(manifests)?;
        }
        let failures = if must_save { self.save() } else { Vec::new() };
        if !failures.is_empty() {
            for (manifest, original) in manifests.iter_mut().zip(originals) {
                if original.file().is_none_or(|file| !self.files.contains_key(&file.path)) {
                    *manifest = original;
                }
            }
            report = check(manifests)?;
            report.errors.extend(failures);
        }
        // What is left has been tried.
        report.diagnostics.iter_mut().for_each(|left| left.fix.clear());
        Ok(report)
    }

    /// Makes what repairs it can and updates `manifests` to match. False if there were none.
    fn apply(&mut self, diagnostics: &[Diagnostic], manifests: &mut Manifests) -> bool {
        let mut by_file = HashMap::<_, Vec<_>>::new();
        // Several deployers may apply one file.
        let mut seen = HashSet::new();
        for diagnostic @ Diagnostic { rule, message, place, .. } in diagnostics {
            if let Some(file) = file_to_edit(diagnostic)
                && seen.insert((Arc::as_ptr(place.manifest.written()), rule, message, &place.path))
            {
                by_file.entry(Arc::as_ptr(file)).or_default().push(diagnostic);
            }
        }
        let before = self.count();
        let home =
            |manifest: &Arc<Manifest>| (manifest.file().map(Arc::as_ptr), manifest.target().map(Arc::as_ptr));
        let mut edited = HashMap::new();
        for objects in manifests.chunk_by(|a, b| home(a) == home(b)) {
            if let Some(fixes) = home(&objects[0]).0.and_then(|file| by_file.remove(&file)) {
                let written: Manifests = objects.iter().map(|object| object.written().clone()).collect();
                let repaired = self.repair(&written, &fixes).unwrap_or_default();
                edited.extend(written.iter().map(Arc::as_ptr).zip(repaired));
            }
        }
        let latest = |manifest: &Arc<Manifest>| {
            edited
                .get(&Arc::as_ptr(manifest.written()))
                .map_or_else(|| manifest.clone(), |new| manifest.replaced_by(new))
        };
        *manifests = manifests.iter().map(latest).collect();
        self.count() > before
    }

    /// The objects of one file after as many of `fixes` as are safe together.
    fn repair(&mut self, objects: &[Arc<Manifest>], fixes: &[&Diagnostic]) -> Option<Manifests> {
        let (findings, repaired) = safe::repair(objects, fixes)?;
        let (file, latest) = (objects[0].file()?, repaired[0].file()?);
        let untouched = || Repaired { original: file.clone(), latest: file.clone(), findings: 0 };
        let entry = self.files.entry(file.path.clone()).or_insert_with(untouched);
        (entry.latest, entry.findings) = (latest.clone(), entry.findings + findings);
        Some(repaired)
    }

    /// A unified diff of every file.
    pub fn diff(&self) -> String {
        self.files.values().map(|file| diff::unified(&file.original, &file.latest)).collect()
    }

    /// Writes every file that it can. It forgets the others, and says why.
    fn save(&mut self) -> Vec<anyhow::Error> {
        let mut failures = Vec::new();
        self.files.retain(|_, Repaired { original, latest, .. }| {
            let saved = save::overwrite(original, &latest.text);
            saved
                .map_err(|error| failures.push(error.context(format!("cannot repair {}", original.name))))
                .is_ok()
        });
        failures
    }
}
