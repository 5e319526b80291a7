//! Fetches objects for a command that runs once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use futures::stream::{self, StreamExt};
use kube::api::DynamicObject;
use rollguard_manifests::{Manifests, ObjectRef};
use tokio::runtime::{self, Runtime};

use crate::bulk::Lists;
use crate::{Client, Clock, Discovery, Error, Filter, Resource, manifest};

const CONCURRENT_REQUESTS: usize = 16;

pub struct Cluster {
    pub(crate) runtime: Runtime,
    pub(crate) client: Client,
    pub(crate) discovery: Discovery,
    /// The version in which to read an object, by group, kind and name.
    versions: HashMap<[String; 3], String>,
    pub(crate) unreadable: Unreadable,
    /// The queries to which the server answered that there is no such object, or no such kind.
    pub(crate) absent: HashSet<Query>,
    pub(crate) lists: Lists,
}

/// The kinds that could not be read, each with the reason.
type Unreadable = BTreeMap<String, String>;

/// Selects objects. A part that is absent matches every object.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Query {
    pub group: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: Option<String>,
}

impl Cluster {
    pub fn connect(context: Option<&str>) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let client = runtime.block_on(Client::connect(context))?;
        let discovery = Discovery::new(client.clone());
        let (versions, unreadable, absent, lists) = Default::default();
        Ok(Self { runtime, client, discovery, versions, unreadable, absent, lists })
    }

    /// The namespace of the kubeconfig context.
    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    pub fn context(&self) -> Option<&str> {
        self.client.context()
    }

    /// The time by the API server's clock.
    pub fn now(&self) -> Result<jiff::Timestamp> {
        let mut clock = Clock::default();
        self.runtime.block_on(clock.set(&self.client))?;
        Ok(clock.now())
    }

    /// From now on reads these objects in the API version that each is written in, so that their
    /// fields can be compared.
    pub fn match_versions<'a>(&mut self, objects: impl IntoIterator<Item = &'a ObjectRef>) {
        for id in objects {
            let version = id.api_version.rsplit('/').next().unwrap_or_default();
            self.versions.insert([id.group(), &id.kind, &id.name].map(str::to_owned), version.to_owned());
        }
    }

    /// The objects that match any of `queries`, each once.
    pub fn fetch(&mut self, queries: &[Query]) -> Result<Manifests> {
        self.read(queries, |_, _, error| Err(error))
    }

    /// As [`fetch`](Self::fetch), but a kind that is not served has no objects.
    pub fn fetch_if_served(&mut self, queries: &[Query]) -> Result<Manifests> {
        self.read(queries, |_, _, error| match error {
            Error::NotServed { .. } => Ok(()),
            _ => Err(error),
        })
    }

    /// As [`fetch`](Self::fetch), but a kind that is not served, or that may not be read, is passed over.
    pub fn fetch_if_possible(&mut self, queries: &[Query]) -> Result<Manifests> {
        self.read(queries, |unreadable, query, error| match error {
            Error::NotServed { .. } => Ok(()),
            Error::Forbidden(_) => {
                unreadable.entry(query.kind.clone()).or_insert_with(|| error.to_string());
                Ok(())
            }
            _ => Err(error),
        })
    }

    /// What [`fetch_if_possible`](Self::fetch_if_possible) has had to do without.
    pub fn notes(&self) -> Vec<String> {
        self.unreadable.iter().map(|(kind, why)| format!("going on without {kind} objects: {why}")).collect()
    }

    /// The same, as each kind with the reason.
    pub fn unreadable(&self) -> &BTreeMap<String, String> {
        &self.unreadable
    }

    /// Whether this was asked, and the answer was that there is none.
    pub fn lacks(&self, query: &Query) -> bool {
        self.absent.contains(query)
    }

    pub fn served_versions(&mut self, group: &str, kind: &str) -> Result<Vec<String>> {
        Ok(self.runtime.block_on(self.discovery.versions(group, kind))?)
    }

    /// The CRDs of the custom kinds among `objects`.
    pub fn definitions(&mut self, objects: &[&ObjectRef]) -> Result<Manifests> {
        // The group of a CRD always has a dot in it.
        let kinds = objects.iter().map(|id| (id.group(), &id.kind)).filter(|(group, _)| group.contains('.'));
        let mut queries = Vec::new();
        for (group, kind) in kinds.collect::<HashSet<_>>() {
            match self.runtime.block_on(self.discovery.resource(group, kind, None)) {
                Err(Error::NotServed { .. }) => {}
                resource => queries.push(Query {
                    group: "apiextensions.k8s.io".to_owned(),
                    kind: "CustomResourceDefinition".to_owned(),
                    namespace: None,
                    name: Some(format!("{}.{group}", resource?.api.plural)),
                }),
            }
        }
        self.fetch_if_possible(&queries)
    }

    /// `excuse` decides whether the failure of one query fails them all.
    pub(crate) fn read(
        &mut self,
        queries: &[Query],
        excuse: impl Fn(&mut Unreadable, &Query, Error) -> Result<(), Error>,
    ) -> Result<Manifests> {
        let Self { runtime, client, discovery, versions, unreadable, absent, .. } = self;
        runtime.block_on(async {
            let mut requests = Vec::new();
            let mut asked = HashSet::new();
            for query in queries.iter().filter(|query| asked.insert(*query)) {
                let key = [&query.group, &query.kind, query.name.as_deref().unwrap_or_default()];
                let version = versions.get(&key.map(str::to_owned)).map(String::as_str);
                match discovery.resource(&query.group, &query.kind, version).await {
                    Ok(resource) => {
                        requests.push(async { (query.clone(), matching(client, resource, query).await) })
                    }
                    Err(error) => {
                        absent.extend(matches!(error, Error::NotServed { .. }).then(|| query.clone()));
                        excuse(unreadable, query, error)?;
                    }
                }
            }
            let mut found = BTreeMap::new();
            let mut answers = stream::iter(requests).buffered(CONCURRENT_REQUESTS);
            while let Some((query, answer)) = answers.next().await {
                absent.extend(answer.as_ref().is_ok_and(Vec::is_empty).then(|| query.clone()));
                let objects =
                    answer.or_else(|error| excuse(unreadable, &query, error).map(|()| Vec::new()))?;
                for object in objects.iter().map(manifest) {
                    let ObjectRef { kind, namespace, name, .. } = object.id.clone();
                    found
                        .entry((query.group.clone(), kind, namespace, name))
                        .or_insert_with(|| Arc::new(object));
                }
            }
            Ok(found.into_values().collect())
        })
    }
}

/// Gets rather than lists where it can, which needs less permission.
async fn matching(client: &Client, resource: Resource, query: &Query) -> Result<Vec<DynamicObject>, Error> {
    let Query { namespace, name, .. } = query.clone();
    match name {
        Some(name) if namespace.is_some() || !resource.namespaced => {
            Ok(Vec::from_iter(client.get(&resource, namespace.as_deref(), &name).await?))
        }
        name => client.list(&resource, &Filter { namespace, name, labels: None }).await,
    }
}
