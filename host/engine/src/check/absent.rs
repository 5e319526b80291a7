//! Tells the policy which of the objects that a subject names the cluster is known to lack.

use std::collections::HashSet;

use rollguard_manifests::Manifests;
use rollguard_runtime::Setting;
use rollguard_runtime::validate::Target;
use serde_json::{Value, json};

use crate::Live;
use crate::live::query;
use crate::resolver::Entry;

/// The setting for each of `subjects`. Saved state may be partial, so only a cluster gives any.
///
/// An object of `input` is about to exist, even one that the resolver finds too far away or ambiguous.
pub fn of_each(subjects: &[Entry], input: &Manifests, live: &Live) -> Vec<Option<Setting>> {
    let Live::Cluster(cluster) = live else { return Vec::new() };
    let ids = input.iter().map(|manifest| &manifest.id);
    let anywhere: HashSet<_> = ids.clone().map(|id| (&id.kind, &id.name)).collect();
    let placed: HashSet<_> = ids.map(|id| (&id.kind, &id.name, id.namespace.as_ref())).collect();
    let is_absent = |target: &&Target| {
        let Target { kind, namespace, name: Some(name), .. } = target else { return false };
        let is_given = match namespace {
            Some(_) => {
                [namespace.as_ref(), None].into_iter().any(|place| placed.contains(&(kind, name, place)))
            }
            None => anywhere.contains(&(kind, name)),
        };
        !is_given && cluster.lacks(&query(target))
    };
    let of =
        |entry: &Entry| setting(entry.references.iter().map(|reference| &reference.target).filter(is_absent));
    subjects.iter().map(of).collect()
}

pub fn setting<'a>(absent: impl Iterator<Item = &'a Target>) -> Option<Setting> {
    let item = |Target { group, kind, namespace, name }: &Target| json!({"group": group, "kind": kind, "namespace": namespace, "name": name});
    let items: Vec<_> = absent.map(item).collect();
    (!items.is_empty()).then(|| Setting::new("absent-objects", Value::from(items).to_string()))
}
