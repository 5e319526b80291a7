//! The objects of a cluster, kept current so that a request never waits for the API server.

mod index;
mod kinds;
mod watch;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use anyhow::Result;

pub use index::StandIn;
pub use kinds::{DEFAULT_KINDS, WatchedKind};

use self::index::Index;
use super::metrics::Metrics;
use crate::check::Checker;
use crate::input::Manifests;

pub enum Source {
    Saved(Manifests),
    Cluster { context: Option<String>, kinds: Vec<WatchedKind> },
}

#[derive(Default)]
pub struct Cache {
    index: RwLock<Index>,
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

    pub fn read(&self) -> RwLockReadGuard<'_, Index> {
        self.index.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Empty once the cache is ready.
    pub fn awaited_kinds(&self) -> Vec<String> {
        self.awaited().iter().cloned().collect()
    }

    fn write(&self) -> RwLockWriteGuard<'_, Index> {
        self.index.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn awaited(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.awaited.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
