//! What merging or applying a change would do.

mod findings;
mod leads;
mod pairs;
mod releases;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use rollguard_manifests::{Change, Definitions, Input, Manifest, Manifests, Revisions};
use rollguard_runtime::Policy;
use rollguard_runtime::validate::Severity;

use crate::Live;
use crate::check::run::{entries_of, in_reading_order};
use crate::check::{Checker, Diagnostic, Report, placeholders};
use crate::live::Before;
use pairs::{Pairs, key};
use releases::Judge;
pub use releases::Touched;

/// The effects, the most pressing first.
pub const EFFECTS: [&str; 6] = ["refused", "direct", "removed", "starts", "created", "settings"];

pub struct Preview {
    pub touched: Vec<Touched>,
    /// Its findings are only those that the base lacks.
    pub report: Report,
    /// How many errors and warnings of the base are gone.
    pub fixed: usize,
}

impl Preview {
    /// Of a change to a Git repository.
    pub fn of_change(policy: &Policy, checker: &Checker, mut change: Change) -> Result<Self> {
        let mut revisions = change.read();
        let mut pairs = Pairs::of_revisions(&revisions.before.manifests, &revisions.after.manifests);
        if change.widen(&leads::of(&Judge { policy, checker, pairs: &pairs }, &revisions)) {
            revisions = change.read();
            pairs = Pairs::of_revisions(&revisions.before.manifests, &revisions.after.manifests);
        }
        let Revisions { before, after, one_sided } = revisions;
        let (mut old, mut report) = (checker.check(&before), checker.check(&after));
        let mut touched =
            Judge { policy, checker, pairs: &pairs }.all(&before.manifests, &after.manifests, None)?;
        let is_compared = |manifest: &Manifest| !one_sided.contains(manifest.home());
        touched.retain(|touched| touched.as_ref().map_or(true, |touched| is_compared(&touched.release)));
        findings::cancel(&mut old.diagnostics, &mut report.diagnostics, &pairs);
        old.diagnostics.retain(|found| is_compared(&found.place.manifest));
        report.diagnostics.extend(refused_updates(checker, &after.manifests, &pairs));
        report.skipped.extend(leads::moved_sources(&after.manifests, &pairs));
        // What the change cannot reach was not rendered, and counts as covered all the same.
        report.objects = report.objects.max(change.has_objects().into());
        Ok(Self::new(touched, report, &old.diagnostics, after))
    }

    /// Of an apply over what is running.
    pub fn of_apply(policy: &Policy, checker: &Checker, input: Input, live: &mut Live) -> Result<Self> {
        let checker = &checker.for_input(&input);
        let versions = live.versions_of(&input.manifests, checker.default_namespace())?;
        let (mut pairs, mut running, mut seen) = (Pairs::default(), Vec::new(), HashSet::new());
        for (old, new) in
            versions.iter().zip(&input.manifests).filter_map(|(old, new)| Some((old.as_ref()?, new)))
        {
            pairs.add(old, new);
            running.extend(seen.insert(key(old)).then(|| old.clone()));
        }
        let mut old = checker.check_over(&running, Some(live), &|| ())?;
        let mut report = checker.check_over(&input.manifests, Some(live), &|| ())?;
        findings::cancel(&mut old.diagnostics, &mut report.diagnostics, &pairs);
        let touched = Judge { policy, checker, pairs: &pairs }.all(&running, &input.manifests, Some(live))?;
        Ok(Self::new(touched, report, &old.diagnostics, input))
    }

    fn new(judged: Vec<Result<Touched>>, mut report: Report, gone: &[Diagnostic], input: Input) -> Self {
        let mut touched: Vec<_> = judged
            .into_iter()
            .filter_map(|result| result.map_err(|error| report.errors.push(error)).ok())
            .collect();
        touched
            .sort_by_key(|touched| EFFECTS.iter().position(|effect| *effect == touched.consequence.effect));
        let mut more: Vec<_> =
            touched.iter_mut().flat_map(|touched| std::mem::take(&mut touched.diagnostics)).collect();
        report.skipped.extend(placeholders::set_aside(&mut more));
        // The check of an update knows what deploys the object, and so has the last word on it.
        let known: HashSet<_> = report
            .diagnostics
            .iter()
            .map(|found| (key(&found.place.manifest), &found.rule, &found.place.path))
            .collect();
        more.retain(|found| !known.contains(&(key(&found.place.manifest), &found.rule, &found.place.path)));
        report.diagnostics = in_reading_order([report.diagnostics, more].concat());
        report.cover(input.errors, input.skipped);
        Self { touched, report, fixed: gone.iter().filter(|found| found.severity > Severity::Note).count() }
    }
}

/// What the API server would say to each changed object, in a release or not.
fn refused_updates(checker: &Checker, after: &Manifests, pairs: &Pairs) -> Vec<Diagnostic> {
    let is_updated = |new: &&Arc<Manifest>| pairs.old(new).is_some() && pairs.differs(new);
    let (entries, _) =
        entries_of(&|manifest| checker.entry(manifest), &after.iter().filter(is_updated).cloned().collect());
    let before = Before::with(
        entries.iter().map(|entry| pairs.old(&entry.manifest).cloned()).collect(),
        Definitions::among(after),
    );
    let mut found =
        checker.judge_all(checker.resolver(entries.len(), entries), &before, Vec::new(), &|| ()).diagnostics;
    found.retain(|found| found.rule.starts_with("update/") && found.severity > Severity::Note);
    found
}
