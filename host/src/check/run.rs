//! Checks a whole input.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use rayon::iter::Either;
use rayon::prelude::*;
use rollguard::ObjectId;
use rollguard::validate::Target;

use super::index::Index;
use super::{Checker, Diagnostic, Entry};
use crate::input::{Definitions, Live, Manifests};

pub struct Checked {
    /// In order of file and line, each once.
    pub diagnostics: Vec<Diagnostic>,
    /// Objects that could not be judged.
    pub errors: Vec<anyhow::Error>,
}

/// Judges every one of `manifests`, which are in order of path.
pub fn all(checker: &Checker, manifests: &Manifests, live: Option<&mut Live>) -> Result<Checked> {
    all_with_progress(checker, manifests, live, &|| ())
}

/// As [`all`], calling `judged` after each object.
pub fn all_with_progress(
    checker: &Checker,
    manifests: &Manifests,
    live: Option<&mut Live>,
    judged: &(dyn Fn() + Sync),
) -> Result<Checked> {
    let (mut entries, mut errors) = entries_of(checker, manifests);
    let inputs = entries.len();
    let mut previous = vec![None; inputs];
    let mut definitions = Definitions::default();
    if let Some(live) = live {
        let subjects: Manifests = entries.iter().map(|entry| entry.manifest.clone()).collect();
        previous = live.versions_of(&subjects, checker.default_namespace())?;
        let updated: Vec<_> = previous.iter().flatten().map(|manifest| &manifest.id).collect();
        definitions = Definitions::among(live.definitions(&updated)?.iter().chain(manifests));
        let replaced = updated.into_iter().map(identity).collect();
        add_live_entries(checker, live, replaced, &mut entries, &mut errors)?;
    }

    let index = Index::new(&entries, inputs, checker.default_namespace());
    let judge = |(number, subject): (usize, &Entry)| {
        let mut related = index.related(number);
        let previous = previous[number].as_deref();
        related.extend(previous.and_then(|previous| definitions.of(&previous.id)).cloned());
        checker.check(&subject.manifest, previous, &related)
    };
    let mut diagnostics = Vec::new();
    for result in
        entries[..inputs].par_iter().enumerate().map(judge).inspect(|_| judged()).collect::<Vec<_>>()
    {
        match result {
            Ok(found) => diagnostics.extend(found),
            Err(error) => errors.push(error),
        }
    }
    // On one thread this would be a twentieth of the run.
    entries.into_par_iter().for_each(drop);
    Ok(Checked { diagnostics: in_reading_order(diagnostics), errors })
}

fn entries_of(checker: &Checker, manifests: &Manifests) -> (Vec<Entry>, Vec<anyhow::Error>) {
    manifests
        .par_iter()
        .partition_map(|manifest| checker.entry(manifest.clone()).map_or_else(Either::Right, Either::Left))
}

/// Adds the live objects that the entries need, and those that these need, except the `known` ones.
fn add_live_entries(
    checker: &Checker,
    live: &mut Live,
    mut known: HashSet<Identity>,
    entries: &mut Vec<Entry>,
    errors: &mut Vec<anyhow::Error>,
) -> Result<()> {
    let mut asked = HashSet::new();
    let mut done = 0;
    while done < entries.len() {
        let targets =
            entries[done..].iter().flat_map(|entry| &entry.references).map(|reference| &reference.target);
        let is_new = |Target { group, kind, namespace, name }: &&Target| {
            asked.insert((group.clone(), kind.clone(), namespace.clone(), name.clone()))
        };
        let targets: Vec<_> = targets.filter(is_new).cloned().collect();
        done = entries.len();

        let mut fetched = live.fetch_if_possible(&targets)?;
        fetched.retain(|manifest| known.insert(identity(&manifest.id)));
        let (found, failed) = entries_of(checker, &fetched);
        entries.extend(found);
        errors.extend(failed);
    }
    Ok(())
}

type Identity = (String, String, Option<String>, String);

fn identity(id: &ObjectId) -> Identity {
    (id.group().to_owned(), id.kind.clone(), id.namespace.clone(), id.name.clone())
}

/// Two subjects can find the same fault in an object that they share.
fn in_reading_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    diagnostics.retain(|Diagnostic { rule, message, place, .. }| {
        seen.insert((Arc::as_ptr(&place.manifest), place.path.clone(), rule.clone(), message.clone()))
    });
    diagnostics.par_sort_by_cached_key(|diagnostic| {
        diagnostic.place.position().map(|position| (position.file.name.clone(), position.span.start))
    });
    diagnostics
}
