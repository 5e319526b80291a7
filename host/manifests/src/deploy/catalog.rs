//! The objects that Flux's deployers refer to.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Manifest, Manifests};

const KINDS: [&str; 7] =
    ["ConfigMap", "Secret", "GitRepository", "OCIRepository", "Bucket", "HelmRepository", "HelmChart"];

/// By name.
#[derive(Default)]
pub struct Catalog(HashMap<String, Manifests>);

impl Catalog {
    pub fn add(&mut self, manifests: &Manifests) {
        for manifest in manifests.iter().filter(|manifest| KINDS.contains(&manifest.id.kind.as_str())) {
            self.0.entry(manifest.id.name.clone()).or_default().push(manifest.clone());
        }
    }

    /// The object that `from` means. Each cluster of a repository may have one of that name.
    pub fn find(
        &self,
        from: &Manifest,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> Option<&Arc<Manifest>> {
        let namespace = namespace.or(from.id.namespace.as_deref());
        let is_it = |other: &&Arc<Manifest>| {
            let is_elsewhere =
                other.deployer().is_some() && from.deployer().is_some() && other.start() != from.start();
            other.id.kind == kind
                && other.id.namespace.as_deref().zip(namespace).is_none_or(|(a, b)| a == b)
                && !is_elsewhere
        };
        let nearness = |other: &Manifest| {
            let shared = other.scope().iter().zip(from.scope()).take_while(|(a, b)| a == b).count();
            (other.start() == from.start(), shared, other.deployer().is_some())
        };
        let candidates: Vec<_> = self.0.get(name)?.iter().filter(is_it).collect();
        let nearest = candidates.iter().copied().max_by_key(|other| nearness(other))?;
        let is_rival = |other: &&Arc<Manifest>| {
            nearness(other) == nearness(nearest) && other.written().json != nearest.written().json
        };
        (!candidates.iter().any(is_rival)).then_some(nearest)
    }
}
