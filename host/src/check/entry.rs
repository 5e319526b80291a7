//! An object with what it needs, and the gathering of those needs.

use std::collections::HashSet;
use std::sync::Arc;

use foldhash::fast::RandomState;
use rollguard::validate::Reference;

use crate::input::{Manifest, Manifests};

/// Bounds the work for one subject. No real release involves nearly as many objects.
const MOST_RELATED: usize = 1024;

/// An object and the answer of the policies' `references` for it.
pub struct Entry {
    pub manifest: Arc<Manifest>,
    pub references: Vec<Reference>,
}

impl Entry {
    /// The objects to pass to `check` beside this one.
    ///
    /// `look_up` answers one reference of one entry, as a key for each object found and its entry.
    pub fn gather<'a, K: Copy>(
        &'a self,
        key: K,
        mut look_up: impl FnMut(K, &'a Reference) -> Vec<(K, &'a Entry)>,
    ) -> Manifests {
        let mut related = Vec::new();
        if self.references.is_empty() {
            return related;
        }
        let mut given = HashSet::<_, RandomState>::from_iter([Arc::as_ptr(&self.manifest)]);
        let mut followed = given.clone();
        let mut waiting = std::collections::VecDeque::from([(key, self)]);
        while let Some((key, entry)) = waiting.pop_front() {
            for reference in &entry.references {
                for (key, found) in look_up(key, reference) {
                    if related.len() == MOST_RELATED {
                        return related;
                    }
                    if given.insert(Arc::as_ptr(&found.manifest)) {
                        related.push(found.manifest.clone());
                    }
                    if reference.follow && followed.insert(Arc::as_ptr(&found.manifest)) {
                        waiting.push_back((key, found));
                    }
                }
            }
        }
        related
    }
}
