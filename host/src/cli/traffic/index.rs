//! Finds the objects that a traffic reference asks for, without a scan for each subject.

use std::collections::HashMap;
use std::sync::Arc;

use rollguard::ObjectId;
use rollguard::validate::{Reference, Target};
use serde::Deserialize;

use crate::input::{Manifest, Manifests};

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Any,
    Named(String),
    /// The name of an owner or a scale target; `None` for an object that has neither.
    ReferringTo(Option<String>),
}

/// Objects by kind and by each way in which a reference can ask for them.
pub struct Index<'a>(HashMap<(String, Key), Vec<&'a Arc<Manifest>>>);

impl<'a> Index<'a> {
    pub fn new(manifests: &'a Manifests) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for manifest in manifests {
            let referents = referents(manifest);
            let unattached = referents.is_empty().then_some(None);
            let referring = referents.into_iter().map(Some).chain(unattached).map(Key::ReferringTo);
            for key in referring.chain([Key::Any, Key::Named(manifest.id.name.clone())]) {
                index.entry((manifest.id.kind.clone(), key)).or_default().push(manifest);
            }
        }
        Self(index)
    }

    pub fn find(&self, reference: &Reference) -> impl Iterator<Item = &'a Arc<Manifest>> {
        let target = &reference.target;
        let keys = match (&target.name, &reference.referring_to) {
            (Some(name), _) => vec![Key::Named(name.clone())],
            (None, Some(named)) => vec![Key::ReferringTo(named.name.clone()), Key::ReferringTo(None)],
            (None, None) => vec![Key::Any],
        };
        let lists = keys.into_iter().filter_map(|key| self.0.get(&(target.kind.clone(), key)));
        lists.flatten().copied().filter(|manifest| may_be(&manifest.id, target))
    }
}

fn may_be(id: &ObjectId, target: &Target) -> bool {
    id.group() == target.group
        && id.namespace.as_ref().zip(target.namespace.as_ref()).is_none_or(|(a, b)| a == b)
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
