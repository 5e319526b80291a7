//! Reads from a Kubernetes API server.
//!
//! [`Cluster`] serves `--cluster`, and only ever gets and lists. [`Client`] and [`Discovery`] are
//! for the commands that keep running.

mod client;
mod discovery;
mod error;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use futures::stream::{self, StreamExt};
use kube::api::DynamicObject;
use rollguard::ObjectId;
use rollguard::validate::Target;
use tokio::runtime::{self, Runtime};

pub use client::{Change, Client, Filter, manifest};
pub use discovery::{Discovery, Resource};
pub use error::Error;

use crate::cli::output;
use crate::input::Manifests;

const CONCURRENT_REQUESTS: usize = 16;

pub struct Cluster {
    runtime: Runtime,
    client: Client,
    discovery: Discovery,
    /// The version in which to read an object, by group, kind and name.
    versions: HashMap<[String; 3], String>,
    /// The kinds that the user has been told could not be read.
    unreadable: HashSet<String>,
}

impl Cluster {
    pub fn connect(context: Option<&str>) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let client = runtime.block_on(Client::connect(context))?;
        let discovery = Discovery::new(client.clone());
        Ok(Self { runtime, client, discovery, versions: HashMap::new(), unreadable: HashSet::new() })
    }

    /// The namespace of the kubeconfig context.
    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// From now on reads these objects in the API version that each is written in, so that their
    /// fields can be compared.
    pub fn match_versions<'a>(&mut self, objects: impl IntoIterator<Item = &'a ObjectId>) {
        for id in objects {
            let version = id.api_version.rsplit('/').next().unwrap_or_default();
            self.versions.insert([id.group(), &id.kind, &id.name].map(str::to_owned), version.to_owned());
        }
    }

    /// The objects that match any of `targets`, each once.
    pub fn fetch(&mut self, targets: &[Target]) -> Result<Manifests> {
        self.read(targets, |_, _, error| Err(error))
    }

    /// As [`fetch`](Self::fetch), but a kind that is not served has no objects.
    pub fn fetch_if_served(&mut self, targets: &[Target]) -> Result<Manifests> {
        self.read(targets, |_, _, error| match error {
            Error::NotServed { .. } => Ok(()),
            _ => Err(error),
        })
    }

    /// As [`fetch`](Self::fetch), but a kind that is not served, or that may not be read, is passed over.
    pub fn fetch_if_possible(&mut self, targets: &[Target]) -> Result<Manifests> {
        self.read(targets, |unreadable, target, error| match error {
            Error::NotServed { .. } => Ok(()),
            Error::Forbidden(_) => {
                if unreadable.insert(target.kind.clone()) {
                    output::note(&format!("going on without {} objects: {error}", target.kind));
                }
                Ok(())
            }
            _ => Err(error),
        })
    }

    /// The CRDs of the custom kinds among `objects`.
    pub fn definitions(&mut self, objects: &[&ObjectId]) -> Result<Manifests> {
        // The group of a CRD always has a dot in it.
        let kinds = objects.iter().map(|id| (id.group(), &id.kind)).filter(|(group, _)| group.contains('.'));
        let mut targets = Vec::new();
        for (group, kind) in kinds.collect::<HashSet<_>>() {
            match self.runtime.block_on(self.discovery.resource(group, kind, None)) {
                Err(Error::NotServed { .. }) => {}
                resource => targets.push(Target {
                    group: "apiextensions.k8s.io".to_owned(),
                    kind: "CustomResourceDefinition".to_owned(),
                    namespace: None,
                    name: Some(format!("{}.{group}", resource?.api.plural)),
                }),
            }
        }
        self.fetch_if_possible(&targets)
    }

    /// `excuse` decides whether the failure of one target fails them all.
    fn read(
        &mut self,
        targets: &[Target],
        excuse: impl Fn(&mut HashSet<String>, &Target, Error) -> Result<(), Error>,
    ) -> Result<Manifests> {
        let Self { runtime, client, discovery, versions, unreadable } = self;
        runtime.block_on(async {
            let mut requests = Vec::new();
            let mut asked = HashSet::new();
            let is_new = |of: &&Target| {
                asked.insert([
                    Some(of.group.clone()),
                    Some(of.kind.clone()),
                    of.namespace.clone(),
                    of.name.clone(),
                ])
            };
            for target in targets.iter().filter(is_new) {
                let key = [&target.group, &target.kind, target.name.as_deref().unwrap_or_default()];
                let version = versions.get(&key.map(str::to_owned)).map(String::as_str);
                match discovery.resource(&target.group, &target.kind, version).await {
                    Ok(resource) => {
                        requests.push(async { (target.clone(), matching(client, resource, target).await) })
                    }
                    Err(error) => excuse(unreadable, target, error)?,
                }
            }
            let mut found = BTreeMap::new();
            let mut answers = stream::iter(requests).buffered(CONCURRENT_REQUESTS);
            while let Some((target, answer)) = answers.next().await {
                let objects =
                    answer.or_else(|error| excuse(unreadable, &target, error).map(|()| Vec::new()))?;
                for object in objects.iter().map(manifest) {
                    let ObjectId { kind, namespace, name, .. } = object.id.clone();
                    found
                        .entry((target.group.clone(), kind, namespace, name))
                        .or_insert_with(|| Arc::new(object));
                }
            }
            Ok(found.into_values().collect())
        })
    }
}

/// Gets rather than lists where it can, which needs less permission.
async fn matching(client: &Client, resource: Resource, target: &Target) -> Result<Vec<DynamicObject>, Error> {
    let Target { namespace, name, .. } = target.clone();
    match name {
        Some(name) if namespace.is_some() || !resource.namespaced => {
            Ok(Vec::from_iter(client.get(&resource, namespace.as_deref(), &name).await?))
        }
        name => client.list(&resource, &Filter { namespace, name, labels: None }).await,
    }
}
