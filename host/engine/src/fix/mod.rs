//! `--fix`: repairs made to the text, so that comments and layout stay.
//!
//! An edit is kept only if the file then reads as exactly the old objects with that edit applied.
//! That turns away whatever would reach further, such as a change to an anchored value.

mod meaning;
mod splice;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, ensure};
use rollguard_manifests::{Manifest, Manifests, SourceFile, reread};
use similar::DiffOp;
use similar::udiff::UnifiedDiffHunk;

use crate::check::{Diagnostic, Report};
use crate::report::{plain, visible_lines};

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
    /// The original and the latest text of each file.
    files: BTreeMap<PathBuf, (Arc<SourceFile>, Arc<SourceFile>)>,
    count: usize,
}

impl Repairs {
    pub fn count(&self) -> usize {
        self.count
    }

    /// Repairs what `check` finds, and returns what it finds after that.
    pub fn make(
        &mut self,
        manifests: &mut Manifests,
        mut check: impl FnMut(&Manifests) -> Result<Report>,
    ) -> Result<Report> {
        let mut report = check(manifests)?;
        for _ in 0..MOST_PASSES {
            if !self.apply(&report.diagnostics, manifests) {
                break;
            }
            report = check(manifests)?;
        }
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
        let before = self.count;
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
        self.count > before
    }

    /// The objects of one file after as many of `fixes` as are safe together.
    fn repair(&mut self, objects: &[Arc<Manifest>], fixes: &[&Diagnostic]) -> Option<Manifests> {
        let file = objects[0].file()?;
        let (mut accepted, mut repaired) = (Vec::new(), None);
        // Nearly always all are safe at once. Otherwise halving finds those that are not.
        let mut batches = vec![fixes];
        while let Some(batch) = batches.pop() {
            let trial = [&accepted, batch].concat();
            let edits = trial.iter().flat_map(|diagnostic| &diagnostic.fix);
            let edits: Vec<_> =
                edits.map(|(manifest, edit)| (manifest.written().clone(), edit.clone())).collect();
            let edits: Vec<_> = edits.iter().collect();
            let edited = splice::edited_text(file, &edits).map(|text| reread(file, text).manifests);
            match edited.filter(|edited| meaning::is_as_intended(objects, &edits, edited)) {
                Some(edited) => (accepted, repaired) = (trial, Some(edited)),
                None if batch.len() > 1 => batches.extend(batch.chunks(batch.len().div_ceil(2)).rev()),
                None => {}
            }
        }
        let latest = repaired.as_ref()?[0].file()?.clone();
        self.files.entry(file.path.clone()).or_insert_with(|| (file.clone(), file.clone())).1 = latest;
        self.count += accepted.len();
        repaired
    }

    /// A unified diff of every file.
    pub fn diff(&self) -> String {
        let mut text = String::new();
        for (old, new) in self.files.values() {
            // Lines of context could show a Secret.
            let context = if old.is_secret(&(0..old.text.len())) { 0 } else { 3 };
            let diff = similar::TextDiff::from_lines(&old.text, &new.text);
            let show = |hunk: UnifiedDiffHunk<_>| {
                let mut lines = hunk.ops().iter().flat_map(DiffOp::old_range);
                if lines.any(|index| old.is_secret(&old.line(index + 1))) {
                    return format!("{} not shown: it is beside a Secret\n", hunk.header());
                }
                hunk.to_string()
            };
            let hunks: String = diff.unified_diff().context_radius(context).iter_hunks().map(show).collect();
            text += &format!("--- a/{0}\n+++ b/{0}\n", plain(&old.name));
            for line in visible_lines(&hunks).lines() {
                let style = match line.chars().next() {
                    Some('-') => AnsiColor::Red.on_default(),
                    Some('+') => AnsiColor::Green.on_default(),
                    _ => Style::new(),
                };
                text += &format!("{style}{line}{style:#}\n");
            }
        }
        text
    }

    /// Writes every file that it can, and says why it could not write the others.
    pub fn save(&self) -> Vec<anyhow::Error> {
        let save = |(old, new): &(Arc<SourceFile>, Arc<SourceFile>)| {
            replace(old, &new.text).with_context(|| format!("cannot repair {}", old.name)).err()
        };
        self.files.values().filter_map(save).collect()
    }
}

/// Swaps in the new text in one step, keeping the file's encoding, owner, permissions and any link to it.
fn replace(file: &SourceFile, text: &str) -> Result<()> {
    let path = file.path.canonicalize()?;
    let encoding = file.stored_as.unwrap_or_default();
    let (metadata, repaired) = (fs::metadata(&path)?, encoding.encode(text));
    // It may have been reached through a link too.
    if fs::read(&path)? == repaired {
        return Ok(());
    }
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    draft.write_all(&repaired)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only root needs to.
        let _ = fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    draft.as_file().set_permissions(metadata.permissions())?;
    draft.as_file().sync_all()?;
    ensure!(fs::read(&path)? == encoding.encode(&file.text), "it changed while it was being checked");
    draft.persist(&path)?;
    Ok(())
}
