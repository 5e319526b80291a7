//! What the cluster holds now.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use rollguard::ObjectId;
use rollguard::validate::Target;

use super::{Definitions, Manifest, Manifests};
use crate::cluster::Cluster;

/// Live objects, from files or from an API server.
pub enum Live {
    Saved(Manifests),
    Cluster(Box<Cluster>),
}

impl Live {
    pub fn default_namespace(&self) -> Option<&str> {
        match self {
            Self::Saved(_) => None,
            Self::Cluster(cluster) => Some(cluster.default_namespace()),
        }
    }

    /// The objects that match any of `targets`. A kind that the cluster does not serve is an error.
    pub fn fetch(&mut self, targets: &[Target]) -> Result<Manifests> {
        match self {
            Self::Saved(saved) => Ok(matching(saved, targets)),
            Self::Cluster(cluster) => cluster.fetch(targets),
        }
    }

    /// As [`fetch`](Self::fetch), for objects that the job can do without.
    pub fn fetch_if_possible(&mut self, targets: &[Target]) -> Result<Manifests> {
        match self {
            Self::Saved(saved) => Ok(matching(saved, targets)),
            Self::Cluster(cluster) => cluster.fetch_if_possible(targets),
        }
    }

    /// CRDs, among them those of the custom kinds in `objects`.
    pub fn definitions(&mut self, objects: &[&ObjectId]) -> Result<Manifests> {
        match self {
            Self::Saved(saved) => {
                Ok(saved.iter().filter(|manifest| manifest.is_definition()).cloned().collect())
            }
            Self::Cluster(cluster) => cluster.definitions(objects),
        }
    }

    /// The live version of each of `manifests`, if it has one.
    pub fn versions_of(
        &mut self,
        manifests: &Manifests,
        default_namespace: Option<&str>,
    ) -> Result<Vec<Option<Arc<Manifest>>>> {
        let targets: Vec<_> = manifests.iter().map(|manifest| manifest.target(default_namespace)).collect();
        if let Self::Cluster(cluster) = self {
            cluster.match_versions(manifests.iter().map(|manifest| &manifest.id));
        }
        // On a first install, a kind whose CRD comes with the manifests is not served yet.
        let bundled = Definitions::among(manifests);
        let (mut served, mut maybe_served) = (Vec::new(), Vec::new());
        for (manifest, target) in manifests.iter().zip(&targets) {
            let list = if bundled.of(&manifest.id).is_some() { &mut maybe_served } else { &mut served };
            list.push(target.clone());
        }
        let fetched = [self.fetch(&served)?, self.fetch_if_possible(&maybe_served)?].concat();
        let mut exact = HashMap::new();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for live in &fetched {
            let name = (live.id.group(), live.id.kind.as_str(), live.id.name.as_str());
            if exact.insert((name, live.id.namespace.as_deref()), live).is_none() {
                by_name.entry(name).or_default().push(live);
            }
        }
        let version_of = |target: &Target| {
            let name = (target.group.as_str(), target.kind.as_str(), target.name.as_deref()?);
            let in_namespace = |namespace| exact.get(&(name, namespace)).copied();
            match (target.namespace.as_deref(), by_name.get(&name)?.as_slice()) {
                (None, [only]) => Some(*only),
                // The namespace of a cluster-scoped object is dropped, as kubectl drops it.
                (namespace, _) => in_namespace(namespace.or(Some("default"))).or(in_namespace(None)),
            }
            .cloned()
        };
        Ok(targets.iter().map(version_of).collect())
    }
}

fn matching(saved: &Manifests, targets: &[Target]) -> Manifests {
    let mut wanted = HashMap::<_, HashSet<_>>::new();
    for target in targets {
        let key = (target.group.as_str(), target.kind.as_str(), target.name.as_deref());
        wanted.entry(key).or_default().insert(target.namespace.as_deref());
    }
    let is_wanted = |id: &ObjectId| {
        let namespace = id.namespace.as_deref();
        [Some(id.name.as_str()), None]
            .into_iter()
            .filter_map(|name| wanted.get(&(id.group(), id.kind.as_str(), name)))
            .any(|namespaces| {
                namespace.is_none() || namespaces.contains(&None) || namespaces.contains(&namespace)
            })
    };
    saved.iter().filter(|manifest| is_wanted(&manifest.id)).cloned().collect()
}
