//! Subjects, with all that they need from the live state.

use anyhow::Result;
use rollguard_manifests::{Definitions, Manifests, Skip};

use super::run::{add_live_entries, identity};
use super::{Checker, Report, absent};
use crate::Live;
use crate::live::Before;
use crate::resolver::Resolver;

/// Objects that are ready to be judged.
pub struct Gathered {
    pub(crate) resolver: Resolver,
    pub(crate) before: Before,
    pub(crate) errors: Vec<anyhow::Error>,
    /// The kinds that could not be read.
    pub(crate) skipped: Vec<Skip>,
}

impl Gathered {
    /// How many objects are to be judged.
    pub fn subjects(&self) -> usize {
        self.resolver.inputs()
    }
}

impl Checker {
    /// `manifests`, as an apply over `live`.
    #[doc(hidden)]
    pub fn gather(&self, manifests: &Manifests, mut live: Option<&mut Live>) -> Result<Gathered> {
        let definitions = match &mut live {
            Some(live) => live.definitions(manifests)?,
            None => Definitions::among(manifests),
        };
        let asker = if live.is_some() { self.clone() } else { self.with_only(manifests) };
        let (mut entries, mut errors) = asker.entries_under(&definitions, manifests);
        let (inputs, mut before, mut skipped) =
            (entries.len(), Before::with(Vec::new(), definitions), Vec::new());
        if let Some(live) = live {
            let subjects: Manifests = entries.iter().map(|entry| entry.manifest.clone()).collect();
            before.versions = live.versions_of(&subjects, self.default_namespace())?;
            let replaced = before.versions.iter().flatten().map(|manifest| identity(&manifest.id)).collect();
            add_live_entries(&|manifest| self.entry(manifest), live, replaced, &mut entries, &mut errors)?;
            if !self.is_input_partial {
                before.absent = absent::of_each(&entries[..inputs], manifests, live);
            }
            skipped = live.skipped();
        }
        Ok(Gathered { resolver: self.resolver(inputs, entries), before, errors, skipped })
    }

    /// Calls `judged` after each object.
    #[doc(hidden)]
    pub fn check_gathered(&self, gathered: Gathered, judged: &(dyn Fn() + Sync)) -> Report {
        let Gathered { resolver, before, errors, skipped } = gathered;
        let mut report = self.judge_all(resolver, &before, errors, judged);
        report.skipped.extend(skipped);
        report
    }
}
