//! Which object of one revision is which of the other.

use std::collections::HashMap;
use std::sync::Arc;

use rollguard_manifests::{Manifest, Manifests};

#[derive(Default)]
pub struct Pairs {
    old: HashMap<usize, Arc<Manifest>>,
    /// Several targets may be compared with one live object.
    new: HashMap<usize, Manifests>,
}

impl Pairs {
    /// An object is the same if it has its name in its cluster. Of several, it is the one with the same deployer or file.
    pub fn of_revisions(before: &Manifests, after: &Manifests) -> Self {
        let mut namesakes = HashMap::<_, [Vec<_>; 2]>::new();
        for (side, manifests) in [before, after].into_iter().enumerate() {
            for manifest in manifests {
                let (id, cluster) = (&manifest.id, manifest.target().map_or("", |target| &target.cluster));
                namesakes.entry((cluster, id.group(), &id.kind, &id.namespace, &id.name)).or_default()[side]
                    .push(manifest);
            }
        }
        let mut pairs = Self::default();
        for [old, mut new] in namesakes.into_values() {
            let mut by_home = HashMap::<_, Vec<_>>::new();
            old.into_iter().rev().for_each(|old| by_home.entry(old.home()).or_default().push(old));
            new.retain(|new| {
                by_home.get_mut(new.home()).and_then(Vec::pop).map(|old| pairs.add(old, new)).is_none()
            });
            let mut old: Vec<_> = by_home.into_values().flatten().collect();
            old.sort_by_key(|old| old.home());
            // It has moved to another file or deployer.
            new.retain(|new| {
                old.iter()
                    .position(|old| old.json == new.json)
                    .map(|at| pairs.add(old.remove(at), new))
                    .is_none()
            });
            if let ([old], [new]) = (old.as_slice(), new.as_slice()) {
                pairs.add(old, new);
            }
        }
        pairs
    }

    pub fn add(&mut self, old: &Arc<Manifest>, new: &Arc<Manifest>) {
        self.old.insert(key(new), old.clone());
        self.new.entry(key(old)).or_default().push(new.clone());
    }

    pub fn old(&self, new: &Arc<Manifest>) -> Option<&Arc<Manifest>> {
        self.old.get(&key(new))
    }

    /// Of several, the one whose home is `near`.
    pub fn newer(&self, old: &Arc<Manifest>, near: &str) -> Option<&Arc<Manifest>> {
        let all = self.new.get(&key(old))?;
        all.iter().find(|new| new.home() == near).or(all.first())
    }

    pub fn differs(&self, new: &Arc<Manifest>) -> bool {
        self.old(new).is_none_or(|old| old.json != new.json)
    }
}

pub fn key(manifest: &Arc<Manifest>) -> usize {
    Arc::as_ptr(manifest).addr()
}
