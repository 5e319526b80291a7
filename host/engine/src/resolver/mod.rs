//! Decides what an object refers to, for every command.
//!
//! The policy states what an object needs as references. A [`Resolver`] answers them from the
//! input and the live state, nearest object first, without a scan for each subject.

mod borders;
mod changing;
mod entry;
mod lookup;
mod question;
mod scopes;
mod shelves;

use std::sync::Arc;

use rollguard_manifests::{Manifest, Manifests};

pub use changing::{ChangingResolver, Identity, Scene, identity};
pub use entry::Entry;

use borders::Borders;
use lookup::Lookup;
use question::Question;
use scopes::Scopes;
use shelves::Shelves;

/// Knows which objects each object refers to.
pub struct Resolver {
    /// The input in order of path, then the live objects. One that was removed leaves a gap.
    entries: Vec<Option<Entry>>,
    inputs: usize,
    default_namespace: Option<String>,
    options: Options,
    scopes: Scopes,
    borders: Borders,
    answers: Shelves,
}

/// How references are answered.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    /// Whether a live object comes before its namesake in the input.
    pub live_first: bool,
    /// The most objects that answer a reference with no name.
    pub most_matches: usize,
    /// The most objects that are looked at for one reference.
    pub most_candidates: usize,
    /// The most objects that go with one subject.
    pub most_related: usize,
}

impl Options {
    /// Keeps a check linear when thousands of objects match. No real release has nearly as many.
    pub const BOUNDED: Self =
        Self { live_first: false, most_matches: 32, most_candidates: 256, most_related: 1024 };

    /// For sums, in which one ReplicaSet that is left out would make the answer wrong.
    pub const COMPLETE: Self = Self {
        live_first: false,
        most_matches: usize::MAX,
        most_candidates: usize::MAX,
        most_related: usize::MAX,
    };
}

impl Resolver {
    /// The first `inputs` of `entries` are the input, in order of path, and the rest are live.
    pub(crate) fn new(
        entries: Vec<Entry>,
        inputs: usize,
        default_namespace: Option<&str>,
        options: Options,
    ) -> Self {
        let manifests: Vec<_> = entries[..inputs].iter().map(|entry| &entry.manifest).collect();
        let (scopes, borders) = (Scopes::new(&manifests), Borders::new(&manifests));
        let mut answers = Shelves::with_capacity(entries.len() * 2);
        for (number, entry) in entries.iter().enumerate() {
            Question::answered_by(entry, default_namespace)
                .for_each(|question| answers.file(question, number));
        }
        let entries = entries.into_iter().map(Some).collect();
        let default_namespace = default_namespace.map(str::to_owned);
        Self { entries, inputs, default_namespace, options, scopes, borders, answers }
    }

    /// Each object of the input, with the objects that it needs beside it.
    pub fn iter(&self) -> impl Iterator<Item = (&Arc<Manifest>, Vec<Arc<Manifest>>)> {
        (0..self.inputs).map(|number| (self.manifest(number), self.related(number)))
    }

    pub(crate) fn inputs(&self) -> usize {
        self.inputs
    }

    pub(crate) fn manifest(&self, number: usize) -> &Arc<Manifest> {
        &self.entry(number).manifest
    }

    pub(crate) fn related(&self, number: usize) -> Manifests {
        Lookup::new(self).related(number)
    }

    /// Frees the entries on every core. On one this would be a twentieth of a check.
    pub(crate) fn discard(self) {
        use rayon::prelude::*;
        self.entries.into_par_iter().with_min_len(256).for_each(drop);
    }

    fn entry(&self, number: usize) -> &Entry {
        self.entries[number].as_ref().expect("a removed entry is on no shelf")
    }
}
