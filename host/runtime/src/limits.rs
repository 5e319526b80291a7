//! Bounds on a call, and what enforces them.

use std::thread;
use std::time::Duration;

use rollguard_component::codegen::Bounds;
use wasmtime::{Engine, ResourceLimiter, Store, Trap};

use super::{Error, address_space};

/// How often running calls are checked against their deadlines.
const TICK: Duration = Duration::from_millis(10);

/// Rust components use one table, with an entry for each function that is called indirectly.
pub(super) const MOST_TABLE_ENTRIES: usize = 100_000;

/// Bounds on each call.
///
/// ```
/// # use rollguard_runtime as rollguard;
/// let mut limits = rollguard::Limits::default();
/// limits.time = std::time::Duration::from_secs(1);
/// let policy = rollguard::Policy::with_limits(limits)?;
/// # Ok::<(), rollguard::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Wall-clock time, enforced to within 20 ms. The default is 10 seconds.
    pub time: Duration,
    /// Memory inside the sandbox. The default is 512 MiB.
    pub memory_bytes: usize,
    /// The size of an answer. The default is 64 MiB.
    pub answer_bytes: usize,
    /// With `Some(n)`, room for `n` sandboxes is set aside at the start. That makes
    /// [`Policy::isolated`](crate::Policy::isolated) cheaper, and a call that would need one more
    /// fails with [`Error::Load`]. The default is `None`.
    pub sandboxes: Option<u32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(10),
            memory_bytes: 512 << 20,
            answer_bytes: 64 << 20,
            sandboxes: None,
        }
    }
}

impl Limits {
    /// Gives the next call on `store` its full allowance.
    #[doc(hidden)]
    pub fn arm<T>(&self, store: &mut Store<T>) {
        let ticks = u32::try_from(self.time.as_nanos().div_ceil(TICK.as_nanos())).unwrap_or(u32::MAX);
        // The first tick may come at once, so it does not count.
        store.set_epoch_deadline(u64::from(ticks) + 1);
        store.set_hostcall_fuel(self.answer_bytes);
    }

    /// Says which limit, if any, ended a call.
    #[doc(hidden)]
    pub fn explain(&self, failure: wasmtime::Error) -> Error {
        if failure.is::<BudgetSpent>() {
            Error::OutOfMemory(self.memory_bytes)
        } else if failure.downcast_ref() == Some(&Trap::Interrupt) {
            Error::Timeout(self.time)
        } else {
            Error::Trap(failure.root_cause().to_string())
        }
    }
}

/// Under `ulimit -v` there is no room for gigabytes of guard pages.
pub fn affordable_bounds() -> Bounds {
    if address_space::cap().is_some() { Bounds::Checked } else { Bounds::Guarded }
}

/// Advances the engine's clock for as long as the engine lives.
pub fn start_clock(engine: &Engine) -> Result<(), Error> {
    let engine = engine.weak();
    let tick = move || {
        thread::sleep(TICK);
        engine.upgrade().map(|engine| engine.increment_epoch())
    };
    let clock =
        thread::Builder::new().name("rollguard-clock".into()).spawn(move || while tick().is_some() {});
    clock.map(drop).map_err(|error| Error::Load(error.to_string()))
}

/// The bytes that the memories and tables of one store may still grow by, between them.
pub struct MemoryBudget(pub usize);

#[derive(Debug, thiserror::Error)]
#[error("the memory limit was reached")]
struct BudgetSpent;

impl MemoryBudget {
    // An error, rather than a refusal, tells the host why the guest stopped.
    fn spend(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.0 = self.0.checked_sub(bytes).ok_or(BudgetSpent)?;
        Ok(true)
    }
}

impl ResourceLimiter for MemoryBudget {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.spend(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.spend(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }
}
