//! What an upgrade does to one object, tied to the files and under the config.

use std::sync::Arc;

use anyhow::Result;
use rollguard_manifests::{Manifest, Manifests, Skip};
use rollguard_runtime::upgrade::{DatedFinding, Difference};
use rollguard_runtime::validate::{Finding, Severity};
use rollguard_runtime::{Policy, Setting};

use super::{Change, ChangeKind};
use crate::blame::blame;
use crate::check::{Checker, Diagnostic, Place, placeholders};
use crate::config::MISSING_OBJECT_RULE;
use crate::controllers::ARGO_ROLLOUTS;

pub struct Judged {
    pub subject: Arc<Manifest>,
    pub related: Manifests,
    pub current: String,
    pub brought: Vec<Diagnostic>,
    pub changes: Vec<Change>,
    pub skipped: Vec<Skip>,
    pub remaining_errors: usize,
}

impl Judged {
    pub fn new(
        version: &str,
        policy: &Policy,
        checker: &Checker,
        subject: &Arc<Manifest>,
        related: Manifests,
        absent: Option<&Setting>,
    ) -> Result<Self> {
        let request = checker.request(subject, None, &related, absent);
        let impact =
            policy.judge_upgrade(&request, version).map_err(|error| blame(error, subject, &related))?;
        let object = |number: u32| number.checked_sub(1).map_or(Some(subject), |n| related.get(n as usize));
        let configured = |finding: Finding| checker.configured(Diagnostic::new(finding, object)?);
        let (mut brought, mut changes, mut skipped) = (Vec::new(), Vec::new(), Vec::new());

        for DatedFinding { finding, since, rejects } in impact.brought {
            let mut found = Vec::from_iter(configured(finding));
            skipped.extend(placeholders::set_aside(&mut found));
            let Some(found) = found.pop() else { continue };
            changes.push(change(
                if rejects { ChangeKind::Rejection } else { ChangeKind::Finding },
                &since,
                &found,
            ));
            brought.push(Diagnostic { since: Some(since), ..found });
        }
        for DatedFinding { finding, since, .. } in impact.fixed {
            changes.extend(configured(finding).map(|found| change(ChangeKind::Fix, &since, &found)));
        }
        for Difference { location, since, description } in impact.differences {
            let Some(manifest) = object(location.object).cloned() else { continue };
            let place = Place { manifest, path: location.path, label: location.label };
            changes.push(Change { kind: ChangeKind::Behaviour, since, description, rule: None, place });
        }

        let (unseen, others): (Vec<_>, Vec<_>) = impact
            .remaining
            .into_iter()
            .partition(|finding| finding.rule == MISSING_OBJECT_RULE && finding.severity == Severity::Note);
        // What a route lacks is the same to every release of Argo Rollouts.
        let unseen = unseen.into_iter().filter(|_| subject.id.group() == ARGO_ROLLOUTS.1.0);
        skipped.extend(unseen.map(|finding| Skip::new(subject.to_string(), finding.message, &finding.help)));
        let mut remaining: Vec<_> = others.into_iter().filter_map(configured).collect();
        skipped.extend(placeholders::set_aside(&mut remaining));
        let remaining_errors = remaining.iter().filter(|found| found.severity == Severity::Error).count();
        let (subject, current) = (subject.clone(), impact.current);
        Ok(Self { subject, related, current, brought, changes, skipped, remaining_errors })
    }
}

fn change(kind: ChangeKind, since: &str, found: &Diagnostic) -> Change {
    let Diagnostic { rule, message, place, .. } = found.clone();
    Change { kind, since: since.to_owned(), description: message, rule: Some(rule), place }
}
