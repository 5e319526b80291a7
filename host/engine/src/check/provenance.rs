//! Tells the policies how an object was built, and what deploys it.

use std::collections::HashMap;
use std::sync::Arc;

use rollguard_manifests::{Manifest, Manifests, is_deployer};
use rollguard_runtime::Setting;

use crate::resolver::Resolver;

/// The deployers whose objects are known, each with its number in a resolver if it has one.
pub struct Followed<'a>(HashMap<(&'a str, &'a str), Option<usize>>);

impl<'a> Followed<'a> {
    pub fn among(resolver: &'a Resolver) -> Self {
        let manifests = (0..resolver.inputs()).map(|number| resolver.manifest(number));
        let mut followed: HashMap<_, _> =
            manifests.clone().filter_map(|manifest| Some((key(manifest.deployer()?), None))).collect();
        for (number, manifest) in manifests.enumerate().filter(|(_, manifest)| is_deployer(manifest)) {
            followed.entry(key(manifest)).and_modify(|known| *known = Some(number));
        }
        Self(followed)
    }

    /// Puts the true owners of `subject` and `related` in place of those that the policy would guess from.
    pub fn set_owners(&self, resolver: &Resolver, subject: &Manifest, related: &mut Manifests) {
        if self.0.is_empty() {
            return;
        }
        related.retain(|other| !is_deployer(other) || !self.0.contains_key(&key(other)));
        let owners: Manifests = std::iter::once(subject)
            .chain(related.iter().map(Arc::as_ref))
            .filter_map(owner)
            .cloned()
            .collect();
        for owner in owners {
            if related.iter().all(|other| !Arc::ptr_eq(other, &owner)) {
                // Such as Argo CD's own settings.
                let needs =
                    self.0.get(&key(&owner)).copied().flatten().map(|number| resolver.related(number));
                let mut needs = needs.unwrap_or_default();
                needs.retain(|needed| {
                    !std::ptr::eq(&**needed, subject)
                        && related.iter().all(|other| !Arc::ptr_eq(other, needed))
                });
                related.push(owner);
                related.append(&mut needs);
            }
        }
    }
}

fn key(deployer: &Manifest) -> (&str, &str) {
    (&deployer.id.kind, &deployer.id.name)
}

/// An ApplicationSet makes its Applications, and applies nothing.
pub fn owner(manifest: &Manifest) -> Option<&Arc<Manifest>> {
    manifest.deployer().filter(|deployer| deployer.id.kind != "ApplicationSet")
}

pub fn renames(subject: &Manifest) -> Option<Setting> {
    let renames = Some(subject.renames()).filter(|renames| !renames.is_empty())?;
    Some(Setting::new("renames", serde_json::to_string(&renames).ok()?))
}

/// The settings of one call to `check`.
pub fn settings(subject: &Manifest, related: &[Arc<Manifest>]) -> impl Iterator<Item = Setting> {
    let path = subject.file().map(|file| file.path.to_string_lossy()).filter(|path| !path.is_empty());
    let pair = |(number, object): (usize, &Manifest)| {
        let owner = owner(object)?;
        Some(format!("{number}={}", related.iter().position(|other| Arc::ptr_eq(other, owner))? + 1))
    };
    let owners: Vec<_> = std::iter::once(subject)
        .chain(related.iter().map(Arc::as_ref))
        .enumerate()
        .filter_map(pair)
        .collect();
    [
        path.map(|path| Setting::new("source-path", path.replace('\\', "/"))),
        (!owners.is_empty()).then(|| Setting::new("owners", owners.join(","))),
        renames(subject),
        subject.base_containers().map(|containers| Setting::new("base-containers", containers.to_string())),
    ]
    .into_iter()
    .flatten()
}
