//! The live versions that a plan reads beside the manifests: how far a release is, and a quota's use.

use std::collections::HashMap;
use std::sync::Arc;

use rollguard_manifests::{Manifest, Manifests};

pub struct LiveVersions<'a> {
    /// By kind and name.
    objects: HashMap<(&'a str, &'a str), Vec<&'a Arc<Manifest>>>,
    default_namespace: Option<&'a str>,
}

impl<'a> LiveVersions<'a> {
    pub fn among(live: &'a Manifests, default_namespace: Option<&'a str>) -> Self {
        let mut objects = HashMap::<_, Vec<_>>::new();
        for object in live {
            objects.entry((object.id.kind.as_str(), object.id.name.as_str())).or_default().push(object);
        }
        Self { objects, default_namespace }
    }

    /// Adds to `related` the live version of `subject`, and of each quota that came from a manifest.
    pub fn add(&self, subject: &Arc<Manifest>, related: &mut Manifests) {
        let quotas = related.iter().filter(|object| object.id.kind == "ResourceQuota");
        let versions: Manifests =
            std::iter::once(subject).chain(quotas).filter_map(|object| self.of(object)).collect();
        related.extend(versions);
    }

    /// `None` also if `object` is the live one, or if several namespaces have one that it may be.
    fn of(&self, object: &Arc<Manifest>) -> Option<Arc<Manifest>> {
        let namespace = object.id.namespace.as_deref().or(self.default_namespace);
        let namesakes = self.objects.get(&(object.id.kind.as_str(), object.id.name.as_str()))?;
        let mut candidates = namesakes.iter().copied().filter(|live| {
            let may_be_beside = namespace.zip(live.id.namespace.as_deref()).is_none_or(|(a, b)| a == b);
            may_be_beside && live.id.group() == object.id.group()
        });
        let first = candidates.next()?;
        let is_the_only = candidates.all(|other| other.id.namespace == first.id.namespace);
        (is_the_only && !Arc::ptr_eq(first, object)).then(|| Arc::clone(first))
    }
}
