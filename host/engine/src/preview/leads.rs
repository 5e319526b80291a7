//! What a change may reach beyond the targets that it edits.

use std::collections::HashSet;
use std::sync::Arc;

use rollguard_manifests::{Lead, Manifest, Manifests, Revisions, Skip, is_deployer};

use super::pairs::Pairs;
use super::releases::Judge;

/// The releases that may use a changed object, and the objects that a changed release uses.
pub fn of(judge: &Judge, Revisions { before, after, .. }: &Revisions) -> Vec<Lead> {
    let removed = before.manifests.iter().filter(|old| judge.pairs.newer(old, "").is_none());
    let changed = after.manifests.iter().filter(|new| judge.pairs.differs(new)).chain(removed);
    let known: HashSet<_> = after.manifests.iter().map(|object| (&object.id.kind, &object.id.name)).collect();
    let mut leads = Vec::new();
    for object in changed.filter(|object| !is_deployer(object)) {
        let lead = |name, namespace, kind| Lead { from: object.clone(), name, namespace, kind };
        if !object.is_release() {
            leads.push(lead(object.id.name.clone(), object.id.namespace.clone(), None));
            continue;
        }
        let entries = [judge.entry(object.clone()), judge.checker.entry(object.clone())];
        for target in
            entries.into_iter().flatten().flat_map(|entry| entry.references).map(|reference| reference.target)
        {
            if let Some(name) = target.name.filter(|name| !known.contains(&(&target.kind, name))) {
                leads.push(lead(name, target.namespace, Some(target.kind)));
            }
        }
    }
    leads
}

/// Flux's sources that now point at another revision. Both sides are rendered from their own files.
pub fn moved_sources(after: &Manifests, pairs: &Pairs) -> Vec<Skip> {
    let revision = |source: &Manifest| source.value().pointer("/spec/ref").cloned();
    let has_moved = |new: &&Arc<Manifest>| {
        new.id.group() == "source.toolkit.fluxcd.io"
            && pairs.old(new).is_some_and(|old| revision(old) != revision(new))
    };
    let skip = |source: &Arc<Manifest>| {
        let file = source.locate("/spec/ref").map(|position| position.on_disk().0).unwrap_or_default();
        Skip::new(
            file,
            format!("{source}: it moves to another revision, and what that brings is not checked"),
            "preview that revision where it is kept",
        )
    };
    after.iter().filter(has_moved).map(skip).collect()
}
