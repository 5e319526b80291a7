//! Finds the objects that a traffic reference asks for, without a scan for each subject.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rollguard::validate::{Reference, Target};
use serde::Deserialize;

use crate::input::{Manifest, Manifests};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Any,
    Named(String),
    /// The name of an owner or a scale target; `None` for an object that has neither.
    ReferringTo(Option<String>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace<'a> {
    Any,
    Written(Option<&'a str>),
}

/// Objects by group, kind and namespace, and by each way in which a reference can ask for them.
pub struct Index<'a>(Lists<'a, 'a>);

type Lists<'k, 'a> = HashMap<(&'k str, &'k str, Namespace<'k>, Key), Vec<&'a Arc<Manifest>>>;

impl<'a> Index<'a> {
    pub fn new(manifests: &'a Manifests) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for manifest in manifests {
            let (id, referents) = (&manifest.id, referents(manifest));
            let unattached = referents.is_empty().then_some(None);
            let referring = referents.into_iter().map(Some).chain(unattached).map(Key::ReferringTo);
            for key in referring.chain([Key::Any, Key::Named(id.name.clone())]) {
                for namespace in [Namespace::Any, Namespace::Written(id.namespace.as_deref())] {
                    index.entry((id.group(), &*id.kind, namespace, key.clone())).or_default().push(manifest);
                }
            }
        }
        Self(index)
    }

    /// What `reference` means to `subject`, nearest first.
    pub fn find(&self, reference: &Reference, subject: &Manifest) -> Vec<&'a Arc<Manifest>> {
        let target = &reference.target;
        let mut found = match (&target.name, &reference.referring_to) {
            (None, Some(named)) => {
                let keys = [Key::ReferringTo(named.name.clone()), Key::ReferringTo(None)];
                let mut found: Vec<_> = keys.iter().flat_map(|key| self.listed(target, key)).collect();
                // An autoscaler in `prod/` has nothing to do with the subject's namesake in `staging/`.
                let rivals = self.listed(&subject.target(None), &Key::Named(subject.id.name.clone()));
                let mut rivals: Vec<_> = rivals.iter().map(|rival| rival.full_path()).collect();
                rivals.sort();
                found.retain(|found| is_nearest(found.full_path(), subject.full_path(), &rivals));
                found
            }
            // In one file the last is the one that stays applied.
            (Some(name), _) => self.listed(target, &Key::Named(name.clone())).into_iter().rev().collect(),
            (None, None) => self.listed(target, &Key::Any),
        };
        found.sort_by_cached_key(|found| {
            let path = found.full_path();
            (Reverse(nearness(path, subject.full_path())), path.components().count())
        });
        found
    }

    fn listed(&self, target: &Target, key: &Key) -> Vec<&'a Arc<Manifest>> {
        let namespaces = match target.namespace.as_deref() {
            None => vec![Namespace::Any],
            named => vec![Namespace::Written(named), Namespace::Written(None)],
        };
        let lists: &Lists<'_, 'a> = &self.0;
        let list = |namespace| lists.get(&(&*target.group, &*target.kind, namespace, key.clone()));
        namespaces.into_iter().filter_map(list).flatten().copied().collect()
    }
}

/// Whether none of `rivals`, which are in order, is nearer to `path` than `subject` is.
fn is_nearest(path: &Path, subject: &Path, rivals: &[&Path]) -> bool {
    let place = rivals.partition_point(|rival| *rival < path);
    let mut neighbours = rivals[place.saturating_sub(1)..].iter().take(2);
    neighbours.all(|rival| nearness(path, rival) <= nearness(path, subject))
}

/// How many parts two paths share.
fn nearness(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

/// The names of an object's owners and of its scale target.
fn referents(manifest: &Manifest) -> Vec<String> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Links {
        owner_references: Vec<Named>,
        scale_target_ref: Option<Named>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Object {
        metadata: Links,
        spec: Links,
    }
    let Object { metadata, spec } = serde_json::from_str(&manifest.json).unwrap_or_default();
    metadata.owner_references.into_iter().chain(spec.scale_target_ref).map(|named| named.name).collect()
}
