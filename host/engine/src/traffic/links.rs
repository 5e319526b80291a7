//! Whose an object is, for the references that ask for what belongs to a subject.

use std::sync::Arc;

use rollguard_manifests::Manifest;
use rollguard_runtime::validate::{Reference, Target};
use serde::Deserialize;

use super::{DEPLOYMENT, ROLLOUT};
use crate::resolver::Entry;

/// The object as one that refers to its owners and its scale target. The policy makes sure of their kind.
pub fn entry(manifest: &Arc<Manifest>, default_namespace: Option<&str>) -> Entry {
    let namespace = manifest.id.namespace.as_deref().or(default_namespace);
    let reference = |(group, kind): (&str, &str), name: &str| Reference {
        target: Target {
            group: group.to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.map(str::to_owned),
            name: Some(name.to_owned()),
        },
        referring_to: None,
        follow: false,
    };
    let names = referents(manifest);
    let references = names.iter().flat_map(|name| [ROLLOUT, DEPLOYMENT].map(|kind| reference(kind, name)));
    Entry { is_unclaimed: names.is_empty(), ..Entry::new(manifest.clone(), references.collect()) }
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
