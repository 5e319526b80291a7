//! The findings of `check` that could explain where a release stands.

use std::sync::Arc;

use anyhow::Result;
use rollguard_manifests::{Manifest, Manifests};
use rollguard_runtime::progress::{Account, Phase};
use rollguard_runtime::validate::Severity;

use crate::Live;
use crate::check::{Checker, Diagnostic};

/// Checks the release and the objects that it names. The errors come first.
pub fn findings(
    checker: &Checker,
    live: &mut Live,
    release: &Arc<Manifest>,
    account: &Account,
) -> Result<Vec<Diagnostic>> {
    if account.verdict.phase == Phase::Complete && account.rules.is_empty() {
        return Ok(Vec::new());
    }
    let references = checker.entry(release.clone())?.references.into_iter().map(|reference| reference.target);
    let named: Vec<_> =
        references.filter(|target| target.name.is_some() && target.kind != "Secret").collect();
    let named = live.fetch_if_possible(&named)?;
    // What a cluster holds has no nearer or farther files.
    let unplaced = |object: &Arc<Manifest>| Arc::new(Manifest::new(object.id.clone(), object.json.clone()));
    let others = named.iter().filter(|object| object.id != release.id);
    let subjects: Manifests = [release].into_iter().chain(others).map(unplaced).collect();

    let mut found = checker.check_over(&subjects, Some(live), &|| ())?.diagnostics;
    found.retain(|Diagnostic { rule, severity, .. }| match severity {
        // These are about an apply, and nothing is being applied.
        _ if rule.starts_with("update/") || rule.starts_with("running/") => false,
        Severity::Error => true,
        Severity::Warning => account.rules.iter().any(|start| rule.starts_with(start)),
        Severity::Note => false,
    });
    found.sort_by_key(|found| std::cmp::Reverse(found.severity));
    Ok(found)
}
