//! The handle to the built-in policy.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use rollguard_component::codegen::{self, Bounds};
use wasmtime::component::Linker;
use wasmtime::{PoolingAllocationConfig, Store};

use super::limits::{MOST_TABLE_ENTRIES, MemoryBudget, affordable_bounds, start_clock};
use super::sandbox::{Blueprint, Interface, Sandbox};
use super::{Error, Limits, code};

/// Memory that a pooled sandbox keeps mapped between uses, to spare the next one its page faults.
const RESIDENT_BYTES: usize = 2 << 20;

/// A handle to rollguard's policy. It is cheap to clone, and any number of threads may share it.
///
/// Calls block the thread, typically for well under a millisecond. Each runs in a sandbox that no
/// other call is using. Sandboxes are kept for later calls, except one in which a call failed.
#[derive(Clone)]
pub struct Policy {
    component: Arc<Blueprint>,
    limits: Limits,
    idle: Arc<Mutex<Vec<Sandbox>>>,
}

impl Policy {
    /// Loads the policy with the default [`Limits`]. It touches no file and compiles nothing.
    ///
    /// # Errors
    ///
    /// [`Error::Load`] if the system refuses the memory or the thread that it needs.
    pub fn new() -> Result<Self, Error> {
        Self::with_limits(Limits::default())
    }

    /// Loads the policy with other limits.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn with_limits(limits: Limits) -> Result<Self, Error> {
        let component = load(limits).map_err(Error::load)?;
        start_clock(component.engine())?;
        Ok(Self { component: Arc::new(component), limits, idle: Arc::default() })
    }

    /// A handle that shares no sandbox with this one, so that nothing of one tenant's or one
    /// request's objects is ever in the memory that serves another.
    #[must_use]
    pub fn isolated(&self) -> Self {
        Self { component: self.component.clone(), limits: self.limits, idle: Arc::default() }
    }

    /// Makes one call within the limits.
    pub(crate) fn call<I: Interface, T>(
        &self,
        function: impl FnOnce(&I, &mut Store<MemoryBudget>) -> wasmtime::Result<T>,
    ) -> Result<T, Error> {
        let mut sandbox = self.warm().map_or_else(|| Sandbox::new(&self.component, self.limits), Ok)?;
        self.limits.arm(&mut sandbox.store);
        // On failure the sandbox is dropped here: its memory may be in any state.
        let answer = sandbox.call(&self.component, function).map_err(|error| self.limits.explain(error))?;
        self.idle().push(sandbox);
        Ok(answer)
    }

    /// This thread's own sandbox if that is idle, or else any, which becomes its own.
    fn warm(&self) -> Option<Sandbox> {
        let (home, mut idle) = (thread::current().id(), self.idle());
        let own = idle.iter().position(|sandbox| sandbox.home == home);
        let mut sandbox = own.map(|place| idle.swap_remove(place)).or_else(|| idle.pop())?;
        sandbox.home = home;
        Some(sandbox)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Sandbox>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Policy").field("limits", &self.limits).finish_non_exhaustive()
    }
}

fn load(limits: Limits) -> wasmtime::Result<Blueprint> {
    let bounds = affordable_bounds();
    let mut config = codegen::config(bounds);
    if let (Some(sandboxes), Bounds::Guarded) = (limits.sandboxes, bounds) {
        let mut pool = PoolingAllocationConfig::new();
        pool.total_component_instances(sandboxes).total_core_instances(sandboxes);
        pool.total_memories(sandboxes).total_tables(sandboxes).table_elements(MOST_TABLE_ENTRIES);
        pool.linear_memory_keep_resident(RESIDENT_BYTES).table_keep_resident(RESIDENT_BYTES);
        pool.pagemap_scan(wasmtime::Enabled::Auto);
        config.allocation_strategy(pool);
    }
    let component = code::load(&config, bounds)?;
    Linker::new(component.engine()).instantiate_pre(&component)
}
