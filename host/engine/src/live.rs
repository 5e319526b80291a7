//! What the cluster holds now.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use rollguard_cluster::{Cluster, Query};
use rollguard_manifests::{Definitions, Manifest, Manifests, ObjectRef, Skip};
use rollguard_runtime::Setting;
use rollguard_runtime::validate::Target;

/// Live objects, from files or from an API server.
pub enum Live {
    Saved(Manifests),
    Cluster(Box<Cluster>),
}

impl Live {
    /// Uses a context of the kubeconfig, the current one unless named.
    pub fn connect(context: Option<&str>) -> Result<Self> {
        Ok(Self::Cluster(Box::new(Cluster::connect(context)?)))
    }

    /// What could not be read so far, and was done without.
    pub fn notes(&self) -> Vec<String> {
        match self {
            Self::Saved(_) => Vec::new(),
            Self::Cluster(cluster) => cluster.notes(),
        }
    }

    /// The same, for a report.
    pub(crate) fn skipped(&self) -> Vec<Skip> {
        let Self::Cluster(cluster) = self else { return Vec::new() };
        let help = "use an account that may get and list these kinds";
        cluster.unreadable().iter().map(|(kind, why)| Skip::new(kind, why, help)).collect()
    }

    pub fn default_namespace(&self) -> Option<&str> {
        match self {
            Self::Saved(_) => None,
            Self::Cluster(cluster) => Some(cluster.default_namespace()),
        }
    }

    /// The kubeconfig context that is read.
    pub fn context(&self) -> Option<&str> {
        let Self::Cluster(cluster) = self else { return None };
        cluster.context()
    }

    /// `None` for saved objects that lack the kind's CRD.
    pub(crate) fn served_versions(&mut self, group: &str, kind: &str) -> Result<Option<Vec<String>>> {
        let saved = match self {
            Self::Saved(saved) => Definitions::among(&*saved),
            Self::Cluster(cluster) => return cluster.served_versions(group, kind).map(Some),
        };
        let (api_version, kind) = (format!("{group}/"), kind.to_owned());
        let id = ObjectRef { api_version, kind, namespace: None, name: String::new() };
        let Some(definition) = saved.of(&id) else { return Ok(None) };
        let definition: serde_json::Value = serde_json::from_str(&definition.json)?;
        let versions = definition["spec"]["versions"].as_array().into_iter().flatten();
        let served = versions.filter(|version| version["served"] == true);
        Ok(Some(served.filter_map(|version| Some(version["name"].as_str()?.to_owned())).collect()))
    }

    /// The objects that match any of `targets`. A kind that the cluster does not serve is an error.
    pub(crate) fn fetch(&mut self, targets: &[Target]) -> Result<Manifests> {
        match self {
            Self::Saved(saved) => Ok(matching(saved, targets)),
            Self::Cluster(cluster) => cluster.fetch(&queries(targets)),
        }
    }

    /// As [`fetch`](Self::fetch), for objects that the job can do without.
    pub(crate) fn fetch_if_possible(&mut self, targets: &[Target]) -> Result<Manifests> {
        match self {
            Self::Saved(saved) => Ok(matching(saved, targets)),
            Self::Cluster(cluster) => cluster.fetch_if_possible(&queries(targets)),
        }
    }

    /// As [`fetch`](Self::fetch), but a kind that is not served has no objects.
    pub(crate) fn fetch_if_served(&mut self, targets: &[Target]) -> Result<Manifests> {
        match self {
            Self::Saved(saved) => Ok(matching(saved, targets)),
            Self::Cluster(cluster) => cluster.fetch_if_served(&queries(targets)),
        }
    }

    /// The CRDs that hold for `manifests` once they are applied.
    pub(crate) fn definitions(&mut self, manifests: &Manifests) -> Result<Definitions> {
        let installed = match self {
            Self::Saved(saved) => Definitions::among(&*saved),
            Self::Cluster(cluster) => {
                let objects: Vec<_> = manifests.iter().map(|manifest| &manifest.id).collect();
                Definitions::among(&cluster.definitions(&objects)?)
            }
        };
        Ok(Definitions::among(manifests).over(installed))
    }

    /// The live version of each of `manifests`, if it has one.
    pub(crate) fn versions_of(
        &mut self,
        manifests: &Manifests,
        default_namespace: Option<&str>,
    ) -> Result<Vec<Option<Arc<Manifest>>>> {
        let targets: Vec<_> =
            manifests.iter().map(|manifest| target_of(&manifest.id, default_namespace)).collect();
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

/// The live version of each of a list of manifests, and the CRDs that describe those.
#[derive(Default)]
pub(crate) struct Before {
    pub versions: Vec<Option<Arc<Manifest>>>,
    definitions: Definitions,
    /// What each of them names and the cluster lacks, as the policy is told it.
    pub absent: Vec<Option<Setting>>,
}

impl Before {
    pub fn with(versions: Vec<Option<Arc<Manifest>>>, definitions: Definitions) -> Self {
        Self { versions, definitions, absent: Vec::new() }
    }

    /// The live version of `manifest`, which has this number, and its CRD.
    pub fn of(&self, number: usize, manifest: &Manifest) -> (Option<&Manifest>, Option<&Arc<Manifest>>) {
        (self.versions.get(number).and_then(Option::as_deref), self.definitions.of(&manifest.id))
    }
}

fn target_of(id: &ObjectRef, default_namespace: Option<&str>) -> Target {
    Target {
        group: id.group().to_owned(),
        kind: id.kind.clone(),
        namespace: id.namespace.as_deref().or(default_namespace).map(str::to_owned),
        name: Some(id.name.clone()),
    }
}

pub(crate) fn query(target: &Target) -> Query {
    let Target { group, kind, namespace, name } = target.clone();
    Query { group, kind, namespace, name }
}

pub(crate) fn queries(targets: &[Target]) -> Vec<Query> {
    targets.iter().map(query).collect()
}

pub(crate) fn matching(saved: &Manifests, targets: &[Target]) -> Manifests {
    let mut wanted = HashMap::<_, HashSet<_>>::new();
    for target in targets {
        let key = (target.group.as_str(), target.kind.as_str(), target.name.as_deref());
        wanted.entry(key).or_default().insert(target.namespace.as_deref());
    }
    let is_wanted = |id: &ObjectRef| {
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
