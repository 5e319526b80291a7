//! A connection to an API server, for objects of any kind.

use std::time::Duration;

use anyhow::anyhow;
use futures::stream::{BoxStream, StreamExt};
use http::StatusCode;
use kube::api::{Api, DynamicObject, ListParams, TypeMeta};
use kube::runtime::{WatchStreamExt, watcher};
use rollguard_manifests::{Manifest, ObjectRef};

use super::error::cause_of;
use super::{Error, Resource, kubeconfig};

/// Objects in one response. A page is parsed whole, so this bounds the memory that a list needs.
const PAGE_SIZE: u32 = 200;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// Longer than a watch, which the server ends after 290 seconds.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(330);

/// Cheap to clone. Every object that it returns has its `apiVersion` and `kind`.
#[derive(Clone)]
pub struct Client {
    pub(super) kube: kube::Client,
    server: String,
    context: Option<String>,
}

/// Narrows a list or a watch. A part that is absent matches everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub namespace: Option<String>,
    pub name: Option<String>,
    /// A label selector.
    pub labels: Option<String>,
}

pub type Change = watcher::Event<DynamicObject>;

impl Client {
    /// Uses a context of the kubeconfig, the current one unless named. With no kubeconfig, inside
    /// a pod, it uses the pod's service account.
    pub async fn connect(context: Option<&str>) -> anyhow::Result<Self> {
        let (mut config, context) = kubeconfig::load(context).await?;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        config.read_timeout = Some(SILENCE_TIMEOUT);
        let server = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        let kube = kube::Client::try_from(config)
            .map_err(|error| anyhow!("cannot log in to {server}: {}", cause_of(error)))?;
        Ok(Self { kube, server, context })
    }

    /// The kubeconfig context in use; `None` for a pod's service account.
    pub fn context(&self) -> Option<&str> {
        self.context.as_deref()
    }

    /// The namespace of the context or the pod.
    pub fn default_namespace(&self) -> &str {
        self.kube.default_namespace()
    }

    /// For requests that have no method here. Pass them to [`send`](Self::send).
    pub fn api(&self, resource: &Resource, namespace: Option<&str>) -> Api<DynamicObject> {
        match namespace.filter(|_| resource.namespaced) {
            Some(namespace) => Api::namespaced_with(self.kube.clone(), namespace, &resource.api),
            None => Api::all_with(self.kube.clone(), &resource.api),
        }
    }

    /// Waits a bounded time for a request, and explains its failure.
    pub async fn send<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
        match tokio::time::timeout(REQUEST_TIMEOUT, request).await {
            Ok(answer) => answer.map_err(|error| Error::new(error, &self.server)),
            Err(_) => Err(Error::Timeout { server: self.server.clone(), waited: REQUEST_TIMEOUT }),
        }
    }

    pub async fn get(
        &self,
        resource: &Resource,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<DynamicObject>, Error> {
        if !is_possible_name(name) || namespace.is_some_and(|namespace| !is_possible_name(namespace)) {
            return Ok(None);
        }
        match self.send(self.api(resource, namespace).get(name)).await {
            Err(error) if error.has_code(StatusCode::NOT_FOUND) => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// Every object that matches, read a page at a time.
    pub async fn list(&self, resource: &Resource, filter: &Filter) -> Result<Vec<DynamicObject>, Error> {
        if filter.namespace.as_deref().is_some_and(|namespace| !is_possible_name(namespace)) {
            return Ok(Vec::new());
        }
        let api = self.api(resource, filter.namespace.as_deref());
        let mut page = ListParams {
            label_selector: filter.labels.clone(),
            field_selector: filter.field_selector(),
            limit: Some(PAGE_SIZE),
            ..Default::default()
        };
        let mut objects = Vec::new();
        loop {
            let mut list = self.send(api.list(&page)).await?;
            list.items.iter_mut().for_each(|object| set_type(object, resource));
            objects.append(&mut list.items);
            page.continue_token = list.metadata.continue_.filter(|token| !token.is_empty());
            if page.continue_token.is_none() {
                return Ok(objects);
            }
        }
    }

    /// Lists, then follows changes. It never ends: after an error it waits and goes on, and lists
    /// again, from [`Change::Init`], when the server no longer remembers where it was.
    pub fn watch(&self, resource: &Resource, filter: &Filter) -> BoxStream<'static, Result<Change, Error>> {
        let config = watcher::Config {
            label_selector: filter.labels.clone(),
            field_selector: filter.field_selector(),
            page_size: Some(PAGE_SIZE),
            ..Default::default()
        };
        let changes = watcher(self.api(resource, filter.namespace.as_deref()), config).default_backoff();
        let (resource, server) = (resource.clone(), self.server.clone());
        let explained = changes.map(move |change| match change {
            Ok(change) => Ok(change.modify(|object| set_type(object, &resource))),
            Err(error) => Err(explain_watch(error, &server)),
        });
        explained.boxed()
    }
}

impl Filter {
    fn field_selector(&self) -> Option<String> {
        let escaped = self.name.as_ref()?.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
        Some(format!("metadata.name={escaped}"))
    }
}

/// An object of the cluster, in the form that the rest of the program reads.
pub fn manifest(object: &DynamicObject) -> Manifest {
    let TypeMeta { api_version, kind } = object.types.clone().unwrap_or_default();
    let (namespace, name) = (object.metadata.namespace.clone(), object.metadata.name.clone());
    let json = serde_json::to_string(object).expect("it was read from JSON");
    Manifest::new(ObjectRef { api_version, kind, namespace, name: name.unwrap_or_default() }, json)
}

/// The items of a list of a built-in kind do not say what they are.
fn set_type(object: &mut DynamicObject, resource: &Resource) {
    object.types =
        Some(TypeMeta { api_version: resource.api.api_version.clone(), kind: resource.api.kind.clone() });
}

/// The server's rule for every name, whatever the kind.
fn is_possible_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}

fn explain_watch(error: watcher::Error, server: &str) -> Error {
    use watcher::Error::*;
    match error {
        InitialListFailed(cause) | WatchStartFailed(cause) | WatchFailed(cause) => Error::new(cause, server),
        WatchError(status) => Error::new(kube::Error::Api(status), server),
        NoResourceVersion => Error::Refused { code: 405, message: "this kind cannot be watched".to_owned() },
    }
}
