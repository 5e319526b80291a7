//! Chooses the repairs of one file that change nothing else.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use rollguard_manifests::{Manifest, Manifests, SourceFile, reread};

use super::{meaning, splice};
use crate::check::Diagnostic;

/// Bounds the time for one document that has thousands of unsafe repairs.
const MOST_TRIALS: usize = 64;

/// How many of `fixes` are safe together, and the file's objects after them.
pub fn repair(objects: &[Arc<Manifest>], fixes: &[&Diagnostic]) -> Option<(usize, Manifests)> {
    let file = objects[0].file()?;
    let whole = Part { file, span: 0..file.text.len(), objects: objects.to_vec() };
    // Nearly always all are safe at once.
    if let Some(repaired) = whole.after(fixes) {
        return Some((fixes.len(), repaired));
    }
    // An anchor ends with its document, so each can be tried alone.
    let mut by_document = HashMap::<_, Vec<_>>::new();
    for &fix in fixes {
        let mut spans = fix.fix.iter().map(|(manifest, _)| manifest.written().document_span());
        let first = spans.next().flatten();
        by_document.entry(first.clone().filter(|_| spans.all(|span| span == first))).or_default().push(fix);
    }
    let mut safe = Vec::new();
    for objects in objects.chunk_by(|a, b| a.document_span() == b.document_span()) {
        let span = objects[0].document_span()?;
        let fixes = by_document.remove(&Some(span.clone())).unwrap_or_default();
        safe.extend(Part { file, span, objects: objects.to_vec() }.safe_among(&fixes));
    }
    if safe.is_empty() {
        safe = whole.safe_among(by_document.get(&None)?);
    }
    Some((safe.len(), whole.after(&safe).filter(|_| !safe.is_empty())?))
}

/// Some whole documents of a file.
struct Part<'a> {
    file: &'a SourceFile,
    span: Range<usize>,
    objects: Manifests,
}

impl Part<'_> {
    /// Halving finds those that are not.
    fn safe_among<'d>(&self, fixes: &[&'d Diagnostic]) -> Vec<&'d Diagnostic> {
        let (mut safe, mut batches) = (Vec::new(), vec![fixes]);
        for _ in 0..MOST_TRIALS {
            let Some(batch) = batches.pop().filter(|batch| !batch.is_empty()) else { break };
            let trial = [&safe, batch].concat();
            if self.after(&trial).is_some() {
                safe = trial;
            } else if batch.len() > 1 {
                batches.extend(batch.chunks(batch.len().div_ceil(2)).rev());
            }
        }
        safe
    }

    /// `None` unless the edited text means just what the edits ask for.
    fn after(&self, fixes: &[&Diagnostic]) -> Option<Manifests> {
        let edits = fixes.iter().flat_map(|diagnostic| &diagnostic.fix);
        let edits: Vec<_> =
            edits.map(|(manifest, edit)| (manifest.written().clone(), edit.clone())).collect();
        let edits: Vec<_> = edits.iter().collect();
        let edited = reread(self.file, splice::edited_text(self.file, &self.span, &edits)?).manifests;
        meaning::is_as_intended(&self.objects, &edits, &edited).then_some(edited)
    }
}
