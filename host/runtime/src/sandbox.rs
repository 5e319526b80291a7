//! One instance of the built-in policy.

use std::any::Any;
use std::thread::{self, ThreadId};

use rollguard_component::bindings::interfaces;
use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

use super::limits::MemoryBudget;
use super::{Error, Limits};

pub type Blueprint = InstancePre<MemoryBudget>;

pub struct Sandbox {
    pub store: Store<MemoryBudget>,
    /// The thread that used it last, whose processor cache still holds its memory.
    pub home: ThreadId,
    instance: Instance,
    interfaces: Vec<Box<dyn Any + Send>>,
}

impl Sandbox {
    pub fn new(blueprint: &Blueprint, limits: Limits) -> Result<Self, Error> {
        let mut store = Store::new(blueprint.engine(), MemoryBudget(limits.memory_bytes));
        store.limiter(|budget| budget);
        limits.arm(&mut store);
        let instance = blueprint.instantiate(&mut store).map_err(|error| match limits.explain(error) {
            Error::Trap(cause) => Error::Load(cause),
            limit => limit,
        })?;
        Ok(Self { store, home: thread::current().id(), instance, interfaces: Vec::new() })
    }

    /// Looks an interface up at its first use. To check the types of all would double a sandbox's cost.
    pub fn call<I: Interface, T>(
        &mut self,
        blueprint: &Blueprint,
        function: impl FnOnce(&I, &mut Store<MemoryBudget>) -> wasmtime::Result<T>,
    ) -> wasmtime::Result<T> {
        if let Some(known) = self.interfaces.iter().find_map(|known| known.downcast_ref()) {
            return function(known, &mut self.store);
        }
        let interface = I::load(blueprint, &mut self.store, &self.instance)?;
        let answer = function(&interface, &mut self.store);
        self.interfaces.push(Box::new(interface));
        answer
    }
}

/// The functions of one WIT interface.
pub trait Interface: Any + Send + Sized {
    fn load(
        blueprint: &Blueprint,
        store: &mut Store<MemoryBudget>,
        instance: &Instance,
    ) -> wasmtime::Result<Self>;
}

macro_rules! interfaces {
    ($($name:ident),*) => {$(
        impl Interface for interfaces::$name::Guest {
            fn load(
                blueprint: &Blueprint,
                store: &mut Store<MemoryBudget>,
                instance: &Instance,
            ) -> wasmtime::Result<Self> {
                interfaces::$name::GuestIndices::new(blueprint)?.load(store, instance)
            }
        }
    )*};
}

interfaces!(
    admission,
    argo_plugin,
    catalog,
    change,
    controllers,
    drift,
    progress,
    traffic,
    upgrade,
    validate
);
