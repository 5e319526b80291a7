//! Whose an object is, for the references that ask for what belongs to a release.

use std::sync::Arc;

use rollguard_manifests::Manifest;
use rollguard_runtime::Policy;
use rollguard_runtime::validate::{Reference, Target};
use serde_json::Value;

use super::KINDS;
use crate::resolver::Entry;

/// The object as one that refers to its workload, its owners, or the subject of an Event.
pub fn entry(policy: &Policy, manifest: &Arc<Manifest>, default_namespace: Option<&str>) -> Entry {
    let object: Value = serde_json::from_str(&manifest.json).unwrap_or_default();
    let owners = object["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    let names = owners.chain([&object["involvedObject"]]).filter_map(|owner| owner["name"].as_str());
    let mut names: Vec<_> = names.map(str::to_owned).collect();
    // A Pod's owner is a ReplicaSet, and the policy knows whose that is.
    if manifest.id.kind == "Pod"
        && let Ok(Some(condensed)) = policy.condense(&manifest.json)
    {
        names = Vec::from_iter(condensed.workload.map(|workload| workload.name));
    }
    let namespace = manifest.id.namespace.as_deref().or(default_namespace);
    let reference = |(group, kind): (&str, &str), name: &String| {
        let (namespace, name) = (namespace.map(str::to_owned), Some(name.clone()));
        let target = Target { group: group.to_owned(), kind: kind.to_owned(), namespace, name };
        Reference { target, referring_to: None, follow: false }
    };
    let references = names.iter().flat_map(|name| KINDS.map(|kind| reference(kind, name)));
    Entry { is_unclaimed: names.is_empty(), ..Entry::new(manifest.clone(), references.collect()) }
}
