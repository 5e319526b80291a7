//! Checks a whole input.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rayon::iter::Either;
use rayon::prelude::*;
use rollguard_manifests::{Definitions, Input, Manifest, Manifests, ObjectRef, Skip};
use rollguard_runtime::Setting;
use rollguard_runtime::validate::{Severity, Target};

use super::provenance::Followed;
use super::{Checker, Diagnostic, placeholders};
use crate::Live;
use crate::controllers::InUse;
use crate::live::Before;
use crate::resolver::{Entry, Options, Resolver};

const MOST_LISTED_KINDS: usize = 100;

/// Fewer objects than this are judged sooner than a second sandbox starts.
const OBJECTS_PER_TASK: usize = 16;

/// What a check found.
#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// In order of file and line, each once.
    pub diagnostics: Vec<Diagnostic>,
    /// Why objects could not be judged. What could not be read is in [`Input::errors`].
    pub errors: Vec<anyhow::Error>,
    /// Each Rollout and Canary that was judged, once for each place that it is deployed.
    pub releases: Vec<Arc<Manifest>>,
    /// What of an object could not be judged. What was not read is in [`Input::skipped`].
    pub skipped: Vec<Skip>,
    /// How many objects were judged.
    pub objects: usize,
    /// The controllers for which they were judged, if that needs saying.
    #[doc(hidden)]
    pub controllers: Vec<InUse>,
}

impl Report {
    /// Whether a finding is at least this severe. What was skipped counts as a note.
    #[doc(hidden)]
    pub fn fails_at(&self, least: Severity) -> bool {
        let has_skips = self.skipped.iter().any(|skip| !skip.is_excluded());
        self.diagnostics.iter().any(|found| found.severity >= least) || least == Severity::Note && has_skips
    }

    /// Adds what could not be read. A run that judged nothing has failed, unless the user excluded it all.
    #[doc(hidden)]
    pub fn cover(&mut self, mut errors: Vec<anyhow::Error>, mut skipped: Vec<Skip>) {
        errors.append(&mut self.errors);
        skipped.append(&mut self.skipped);
        if self.objects == 0 && errors.is_empty() {
            errors.extend(nothing_judged(&skipped));
        }
        (self.errors, self.skipped) = (errors, skipped);
    }
}

/// The error of a run that has no object, unless the user excluded them all.
pub fn nothing_judged(skipped: &[Skip]) -> Option<anyhow::Error> {
    match skipped.iter().find(|skip| !skip.is_excluded()) {
        Some(Skip { path, reason, .. }) => Some(anyhow!("nothing was checked: {path}: {reason}")),
        None => skipped.is_empty().then(|| anyhow!("the input holds no Kubernetes object")),
    }
}

impl Checker {
    /// Judges every object of `input`, each with those that it refers to.
    pub fn check(&self, input: &Input) -> Report {
        let definitions = Definitions::among(&input.manifests);
        let (entries, errors) =
            self.with_only(&input.manifests).entries_under(&definitions, &input.manifests);
        let before = Before::with(Vec::new(), definitions);
        self.judge_all(self.resolver(entries.len(), entries), &before, errors, &|| ())
    }

    /// Works out which objects of `input` each one refers to.
    ///
    /// # Errors
    ///
    /// If a policy cannot read one of them.
    pub fn resolve(&self, input: &Input) -> Result<Resolver> {
        let entries = input.manifests.par_iter().map(|manifest| self.entry(manifest.clone()));
        Ok(self.resolver(input.manifests.len(), entries.collect::<Result<_>>()?))
    }

    /// As [`check`](Self::check), of an apply over `live`. It calls `judged` after each object.
    #[doc(hidden)]
    pub fn check_over(
        &self,
        manifests: &Manifests,
        live: Option<&mut Live>,
        judged: &(dyn Fn() + Sync),
    ) -> Result<Report> {
        Ok(self.check_gathered(self.gather(manifests, live)?, judged))
    }

    /// A checker that knows that there is nothing but `manifests` to look for.
    pub(crate) fn with_only(&self, manifests: &Manifests) -> Self {
        let kinds: HashSet<_> = manifests.iter().map(|manifest| manifest.id.kind.as_str()).collect();
        // The list crosses with every object, so a long one would cost more than it saves.
        let listed =
            if kinds.len() > MOST_LISTED_KINDS { String::new() } else { Vec::from_iter(kinds).join(",") };
        self.with_settings([Setting::new("given-kinds", listed)])
    }

    /// Asks what each of `manifests` needs when it is held to its CRD.
    pub(crate) fn entries_under(
        &self,
        crds: &Definitions,
        manifests: &Manifests,
    ) -> (Vec<Entry>, Vec<anyhow::Error>) {
        let kinds = Vec::from_iter(crds.kinds().map(|(group, kind)| format!("{kind}.{group}")));
        let checker = self.with_settings([Setting::new("defined-kinds", kinds.join(","))]);
        entries_of(&|manifest| checker.entry(manifest), manifests)
    }

    pub(crate) fn resolver(&self, inputs: usize, entries: Vec<Entry>) -> Resolver {
        Resolver::new(entries, inputs, self.default_namespace(), Options::BOUNDED)
    }

    pub(crate) fn judge_all(
        &self,
        resolver: Resolver,
        before: &Before,
        mut errors: Vec<anyhow::Error>,
        judged: &(dyn Fn() + Sync),
    ) -> Report {
        let followed = Followed::among(&resolver);
        let judge = |number| {
            let subject = resolver.manifest(number);
            let (previous, definition) = before.of(number, subject);
            let mut related = resolver.related(number);
            followed.set_owners(&resolver, subject, &mut related);
            related.extend(definition.cloned());
            self.judge(subject, previous, &related, before.absent.get(number).and_then(Option::as_ref))
        };
        let subjects = (0..resolver.inputs()).into_par_iter().with_min_len(OBJECTS_PER_TASK);
        let results: Vec<_> = subjects.map(judge).inspect(|_| judged()).collect();
        let (mut report, mut in_releases) = (Report::default(), None);
        for (number, result) in results.into_iter().enumerate() {
            let subject = resolver.manifest(number);
            let Ok(mut found) = result.map_err(|error| errors.push(error)) else { continue };
            if !subject.is_release() && found.iter().any(is_only_for_releases) {
                let in_releases = in_releases.get_or_insert_with(|| objects_in_releases(&resolver));
                found.retain(|found| {
                    !is_only_for_releases(found) || in_releases.contains(&Arc::as_ptr(subject))
                });
            }
            report.diagnostics.extend(found);
            report.releases.extend(subject.is_release().then(|| subject.clone()));
            report.objects += 1;
        }
        resolver.discard();
        let mut diagnostics = in_reading_order(report.diagnostics);
        Report { skipped: placeholders::set_aside(&mut diagnostics), diagnostics, errors, ..report }
    }
}

/// Nobody acts on a note about an object that is in no release.
fn is_only_for_releases(found: &Diagnostic) -> bool {
    // An `object/` rule has made sure of that by itself.
    let is_exempt = ["update/", "object/"].iter().any(|family| found.rule.starts_with(family));
    found.severity == Severity::Note && found.is_built_in && !is_exempt
}

fn objects_in_releases(resolver: &Resolver) -> HashSet<*const Manifest> {
    let releases =
        (0..resolver.inputs()).into_par_iter().filter(|number| resolver.manifest(*number).is_release());
    let related: Manifests = releases.flat_map_iter(|number| resolver.related(number)).collect();
    related.iter().map(Arc::as_ptr).collect()
}

/// Asks a policy what an object needs.
pub(crate) type Asker<'a> = dyn Fn(Arc<Manifest>) -> Result<Entry> + Sync + 'a;

pub(crate) fn entries_of(entry: &Asker, manifests: &Manifests) -> (Vec<Entry>, Vec<anyhow::Error>) {
    manifests
        .par_iter()
        .with_min_len(OBJECTS_PER_TASK)
        .partition_map(|manifest| entry(manifest.clone()).map_or_else(Either::Right, Either::Left))
}

/// Adds the live objects that the entries need, and those that these need, except the `known` ones.
pub(crate) fn add_live_entries(
    entry: &Asker,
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
        let (found, failed) = entries_of(entry, &fetched);
        entries.extend(found);
        errors.extend(failed);
    }
    Ok(())
}

pub(crate) type Identity = (String, String, Option<String>, String);

pub(crate) fn identity(id: &ObjectRef) -> Identity {
    (id.group().to_owned(), id.kind.clone(), id.namespace.clone(), id.name.clone())
}

/// Two subjects can find the same fault in an object that they share.
pub(crate) fn in_reading_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    diagnostics.retain(|Diagnostic { rule, message, place, .. }| {
        seen.insert((Arc::as_ptr(&place.manifest), place.path.clone(), rule.clone(), message.clone()))
    });
    diagnostics.par_sort_by_cached_key(|diagnostic| {
        diagnostic.place.position().map(|position| (position.file.name.clone(), position.span.start))
    });
    diagnostics
}
