//! What another release of Argo Rollouts does to each Rollout.

mod subject;

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use rollguard_manifests::Manifest;
use rollguard_runtime::Policy;

use crate::check::provenance::Followed;
use crate::check::run::in_reading_order;
use crate::check::{Checker, Gathered, Place, Report};
use crate::controllers::ARGO_ROLLOUTS;
use subject::Judged;

pub struct Upgrade {
    /// Its findings are only those that the upgrade brings, and its releases are the Rollouts.
    pub report: Report,
    /// Every Rollout, the worst off first.
    pub rollouts: Vec<Upgraded>,
}

pub struct Upgraded {
    pub release: Arc<Manifest>,
    /// The release of Argo Rollouts that runs it now.
    pub current: String,
    /// The most pressing first.
    pub changes: Vec<Change>,
    /// Whether something that it names could not be judged.
    pub is_incomplete: bool,
    /// How many errors it has in both releases.
    pub remaining_errors: usize,
}

#[derive(Clone)]
pub struct Change {
    pub kind: ChangeKind,
    /// The release that brings it.
    pub since: String,
    pub description: String,
    pub rule: Option<String>,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Rejection,
    /// Any other finding that comes.
    Finding,
    Behaviour,
    /// A finding that goes.
    Fix,
}

impl Upgrade {
    /// `checker` knows the release that runs now.
    pub fn to(version: &str, policy: &Policy, checker: &Checker, gathered: Gathered) -> Self {
        let Gathered { resolver, before, errors, skipped } = gathered;
        let followed = Followed::among(&resolver);
        let judge = |number| {
            let (subject, mut related) = (resolver.manifest(number), resolver.related(number));
            followed.set_owners(&resolver, subject, &mut related);
            let absent = before.absent.get(number).and_then(Option::as_ref);
            Judged::new(version, policy, checker, subject, related, absent)
        };
        let results: Vec<_> = (0..resolver.inputs()).into_par_iter().map(judge).collect();
        let mut report = Report { errors, skipped, ..Report::default() };
        let all: Vec<_> = results
            .into_iter()
            .filter_map(|result| result.map_err(|error| report.errors.push(error)).ok())
            .collect();

        let (of_rollouts, of_others): (Vec<_>, Vec<_>) =
            all.iter().partition(|judged| is_rollout(&judged.subject));
        let of_parts: HashMap<_, _> =
            of_others.into_iter().map(|judged| (Arc::as_ptr(&judged.subject), judged)).collect();
        let mut rollouts: Vec<_> =
            of_rollouts.iter().map(|judged| Upgraded::new(judged, &of_parts)).collect();
        rollouts.sort_by_key(|rollout| {
            rollout.changes.first().map_or((true, None), |first| (false, Some(first.kind)))
        });
        report.releases = of_rollouts.iter().map(|judged| judged.subject.clone()).collect();
        report.skipped.extend(all.iter().flat_map(|judged| judged.skipped.iter().cloned()));
        report.objects = all.len();
        report.diagnostics = in_reading_order(all.into_iter().flat_map(|judged| judged.brought).collect());
        Self { report, rollouts }
    }
}

impl Upgraded {
    /// What happens to a template happens to the Rollouts that use it.
    fn new(own: &Judged, of_parts: &HashMap<*const Manifest, &Judged>) -> Self {
        let parts = own.related.iter().filter_map(|part| of_parts.get(&Arc::as_ptr(part)).copied());
        let all = std::iter::once(own).chain(parts);
        let mut changes: Vec<_> = all.clone().flat_map(|judged| judged.changes.iter().cloned()).collect();
        changes.sort_by_key(|change| change.kind);
        Self {
            release: own.subject.clone(),
            current: own.current.clone(),
            changes,
            is_incomplete: all.clone().any(|judged| !judged.skipped.is_empty()),
            remaining_errors: own.remaining_errors,
        }
    }

    /// `rejected`, `changed`, `unknown` or `unchanged`.
    pub fn effect(&self) -> &'static str {
        match self.changes.first().map(|change| change.kind) {
            Some(ChangeKind::Rejection) => "rejected",
            Some(_) => "changed",
            None if self.is_incomplete => "unknown",
            None => "unchanged",
        }
    }
}

fn is_rollout(manifest: &Manifest) -> bool {
    (manifest.id.group(), manifest.id.kind.as_str()) == ARGO_ROLLOUTS.1
}
