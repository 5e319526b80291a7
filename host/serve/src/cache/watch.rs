//! Keeps the cache in step with a cluster.

use std::collections::HashSet;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use http::StatusCode;
use kube::api::{DynamicObject, ResourceExt};
use tokio::task::JoinSet;

use super::{Cache, WatchedKind};
use crate::metrics::Metrics;
use rollguard_cluster::{self as cluster, Change, Client, Discovery, Error, Filter, Resource};
use rollguard_engine::check::Checker;
use rollguard_engine::resolver::{Identity, identity};

/// How often to look for the kinds that the cluster does not have yet.
const DISCOVERY_INTERVAL: Duration = Duration::from_secs(10);

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

struct Watcher {
    client: Client,
    cache: Arc<Cache>,
    checker: Checker,
    metrics: Arc<Metrics>,
}

/// Starts a thread for all the watches, so that a long list delays no request and needs one sandbox.
pub fn start(
    context: Option<&str>,
    kinds: Vec<WatchedKind>,
    cache: Arc<Cache>,
    checker: Checker,
    metrics: Arc<Metrics>,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let watcher =
        Arc::new(Watcher { client: runtime.block_on(Client::connect(context))?, cache, checker, metrics });
    thread::Builder::new()
        .name("rollguard-cache".into())
        .spawn(move || runtime.block_on(watcher.run(kinds)))?;
    Ok(())
}

impl Watcher {
    async fn run(self: Arc<Self>, mut unwatched: Vec<WatchedKind>) {
        let mut watches = JoinSet::new();
        loop {
            // A new one each time, because it remembers which groups are missing.
            let mut discovery = Discovery::new(self.client.clone());
            for kind in std::mem::take(&mut unwatched) {
                match discovery.resource(&kind.group, &kind.kind, None).await {
                    Ok(resource) => drop(watches.spawn(self.clone().follow(kind, resource))),
                    Err(error) => {
                        self.note_error(&kind, &error);
                        unwatched.push(kind);
                    }
                }
            }
            tokio::time::sleep(DISCOVERY_INTERVAL).await;
            unwatched.extend(std::iter::from_fn(|| watches.try_join_next()).flatten());
        }
    }

    /// Gives the kind back when the cluster no longer serves it in this version.
    async fn follow(self: Arc<Self>, kind: WatchedKind, resource: Resource) -> WatchedKind {
        let gauge = self.metrics.cached_objects.get_or_create_owned(&[("kind", kind.to_string())]);
        let mut changes =
            self.client.watch(&resource, &Filter { name: kind.name.clone(), ..Filter::default() });
        let mut held = HashSet::new();
        // During a new list the old objects stay in use. Those that it does not bring were deleted.
        let mut unconfirmed = HashSet::new();
        while let Some(change) = changes.next().await {
            match change {
                Ok(Change::Init) => unconfirmed.clone_from(&held),
                Ok(Change::InitApply(object) | Change::Apply(object)) => {
                    let identity = self.store(object);
                    unconfirmed.remove(&identity);
                    held.insert(identity);
                }
                Ok(Change::Delete(object)) => {
                    self.forget([identity(&cluster::manifest(&object).id)], &mut held)
                }
                Ok(Change::InitDone) => {
                    self.forget(unconfirmed.drain(), &mut held);
                    self.settle(&kind);
                    tracing::debug!(%kind, objects = held.len(), "listed");
                }
                Err(error) if error.has_code(StatusCode::NOT_FOUND) => break,
                // The watch has fallen behind, and lists again.
                Err(error) if error.has_code(StatusCode::GONE) => {}
                Err(error) => self.note_error(&kind, &error),
            }
            gauge.set(held.len() as i64);
        }
        tracing::info!(%kind, "the cluster no longer serves this kind");
        self.forget(held.clone(), &mut held);
        gauge.set(0);
        self.settle(&kind);
        kind
    }

    fn store(&self, mut object: DynamicObject) -> Identity {
        // These are most of an object's bytes, and say nothing about it to another's rules.
        object.metadata.managed_fields = None;
        if object.annotations().contains_key(LAST_APPLIED) {
            object.annotations_mut().remove(LAST_APPLIED);
        }
        let manifest = Arc::new(cluster::manifest(&object));
        let identity = identity(&manifest.id);
        match self.checker.entry(manifest.clone()) {
            Ok(entry) => self.cache.write().insert(entry),
            Err(_) => {
                tracing::warn!(object = %manifest, "left out of the cache: the policy cannot read it");
                self.cache.write().remove(&identity);
            }
        }
        identity
    }

    fn forget(&self, gone: impl IntoIterator<Item = Identity>, held: &mut HashSet<Identity>) {
        for identity in gone {
            self.cache.write().remove(&identity);
            held.remove(&identity);
        }
    }

    /// A kind that is missing, forbidden or broken can only hide findings, so readiness does not
    /// wait for it. It waits for a server that has not answered.
    fn note_error(&self, kind: &WatchedKind, error: &Error) {
        if !matches!(error, Error::NotServed { .. }) {
            self.metrics.watch_errors.get_or_create(&[("kind", kind.to_string())]).inc();
            tracing::warn!(%kind, %error, "cannot watch");
        }
        let is_an_answer =
            matches!(error, Error::NotServed { .. } | Error::Forbidden(_) | Error::Refused { .. });
        if is_an_answer && !error.has_code(StatusCode::TOO_MANY_REQUESTS) {
            self.settle(kind);
        }
    }

    fn settle(&self, kind: &WatchedKind) {
        let mut awaited = self.cache.awaited();
        if awaited.remove(&kind.to_string()) && awaited.is_empty() {
            tracing::info!("the cache is ready");
        }
    }
}
