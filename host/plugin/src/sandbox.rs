//! What a plugin runs in: WASI with nothing behind it.

use rollguard_component::bindings::interfaces::validate::{Guest, GuestIndices};
use rollguard_runtime::limits::{MemoryBudget, start_clock};
use rollguard_runtime::{Error, Limits};
use wasmtime::Store;
use wasmtime::component::{Component, InstancePre, Linker, ResourceTable};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::waiting;

/// Handles and random bytes live in the host's memory, which the memory limit does not see.
const MOST_HANDLES: usize = 10_000;
const MOST_RANDOM_BYTES: u64 = 1 << 20;

/// A linked component, from which sandboxes start.
pub(super) struct Template {
    component: InstancePre<Host>,
    exports: GuestIndices,
    pub limits: Limits,
}

pub(super) struct Sandbox {
    pub guest: Guest,
    pub store: Store<Host>,
}

pub(super) struct Host {
    wasi: WasiCtx,
    resources: ResourceTable,
    memory: MemoryBudget,
}

impl Template {
    pub fn new(component: &Component, limits: Limits) -> Result<Self, Error> {
        let mut linker = Linker::new(component.engine());
        wasmtime_wasi::p2::add_to_linker_async(&mut linker).map_err(Error::load)?;
        let component = linker
            .instantiate_pre(component)
            .map_err(|error| Error::load(error.context("it may import only WASI 0.2")))?;
        let exports = GuestIndices::new(&component).map_err(not_a_validator)?;
        start_clock(component.engine())?;
        Ok(Self { component, exports, limits })
    }

    pub fn start(&self) -> Result<Sandbox, Error> {
        let mut store = Store::new(self.component.engine(), Host::new(self.limits));
        store.limiter(|host| &mut host.memory);
        store.set_max_component_handles(MOST_HANDLES);
        self.limits.arm(&mut store);
        let started = waiting::at_most(self.limits.time, self.component.instantiate_async(&mut store));
        let instance = started.map_err(|error| match self.limits.explain(error) {
            Error::Trap(cause) => Error::Load(cause),
            limit => limit,
        })?;
        let guest = self.exports.load(&mut store, &instance).map_err(not_a_validator)?;
        Ok(Sandbox { guest, store })
    }
}

fn not_a_validator(cause: wasmtime::Error) -> Error {
    Error::load(cause.context("it does not implement the world `validator`"))
}

impl Host {
    fn new(limits: Limits) -> Self {
        // A context starts with no folders, variables or arguments, and with empty standard streams.
        let wasi = WasiCtx::builder()
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .max_random_size(MOST_RANDOM_BYTES)
            .build();
        let mut resources = ResourceTable::new();
        resources.set_max_capacity(MOST_HANDLES);
        Self { wasi, resources, memory: MemoryBudget(limits.memory_bytes) }
    }
}

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.resources }
    }
}
