//! The objects of a cluster, kept current so that a request never waits for the API server.

mod kinds;
mod watch;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use anyhow::Result;

pub use kinds::{DEFAULT_KINDS, WatchedKind};

use super::metrics::Metrics;
use rollguard_engine::check::Checker;
use rollguard_engine::resolver::ChangingResolver;
use rollguard_manifests::Manifests;

/// Where the objects around a write come from.
#[non_exhaustive]
pub enum Source {
    /// Objects that never change.
    Saved(Manifests),
    /// A cluster, which is watched.
    Cluster {
        /// The kubeconfig context; `None` for the current one, or the pod's.
        context: Option<String>,
        /// The kinds to watch.
        kinds: Vec<WatchedKind>,
    },
}

impl Source {
    /// The cluster of the pod or the current context, and the kinds that the built-in rules read.
    pub fn cluster() -> Self {
        Self::Cluster {
            context: None,
            kinds: DEFAULT_KINDS.iter().filter_map(|kind| kind.parse().ok()).collect(),
        }
    }
}

#[derive(Default)]
pub struct Cache {
    resolver: RwLock<ChangingResolver>,
    /// The kinds about which the API server has not yet given an answer.
    awaited: Mutex<BTreeSet<String>>,
}

impl Cache {
    /// Returns at once for a cluster, whose objects arrive in the background.
    pub fn fill(source: Source, checker: Checker, metrics: &Arc<Metrics>) -> Result<Arc<Self>> {
        let cache = Arc::new(Self::default());
        match source {
            Source::Saved(manifests) => {
                for manifest in manifests.into_iter().filter(|manifest| manifest.id.kind != "Secret") {
                    cache.write().insert(checker.entry(manifest)?);
                }
            }
            Source::Cluster { context, kinds } => {
                cache.awaited().extend(kinds.iter().map(ToString::to_string));
                watch::start(context.as_deref(), kinds, cache.clone(), checker, metrics.clone())?;
            }
        }
        Ok(cache)
    }

    pub fn read(&self) -> RwLockReadGuard<'_, ChangingResolver> {
        self.resolver.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Empty once the cache is ready.
    pub fn awaited_kinds(&self) -> Vec<String> {
        self.awaited().iter().cloned().collect()
    }

    fn write(&self) -> RwLockWriteGuard<'_, ChangingResolver> {
        self.resolver.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn awaited(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.awaited.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
