//! Compiles and runs policies that users bring: components that export `rollguard:policy/validate`.

mod cache;
mod compile;
mod sandbox;
mod waiting;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rollguard_component::bindings::interfaces::validate::Guest;
use rollguard_runtime::validate::{Finding, Reference, Request, Rule};
use rollguard_runtime::{Error, Limits, Setting};
use wasmtime::Store;

use sandbox::{Host, Sandbox, Template};

/// A handle to a policy that is not trusted. It is cheap to clone, and threads may share it.
///
/// The policy may import WASI 0.2. It gets clocks and random numbers, but no files, network,
/// environment or arguments, and what it prints is thrown away. Calls block the thread.
#[derive(Clone)]
pub struct Plugin {
    template: Arc<Template>,
    idle: Arc<Mutex<Vec<Sandbox>>>,
}

impl Plugin {
    /// Compiles the component in a file, or takes its code from the user's cache.
    ///
    /// The cache is `rollguard/policies` in `$XDG_CACHE_HOME` or `~/.cache`.
    /// [`Limits::sandboxes`] does not apply, and the limits do not cover compiling.
    ///
    /// # Errors
    ///
    /// [`Error::Load`] if the file cannot be read, is not a component, does not export `validate`
    /// or imports more than WASI. The error of a limit if the policy passes it while starting.
    pub fn load(path: &Path, limits: Limits) -> Result<Self, Error> {
        Self::load_with_cache(path, limits, cache::default_folder().as_deref())
    }

    /// Like [`load`](Self::load), with the cache in another folder, or with none.
    ///
    /// A cache that cannot be used, or that another user could have written to, is passed over.
    /// There is no cache on Windows.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn load_with_cache(path: &Path, limits: Limits, cache: Option<&Path>) -> Result<Self, Error> {
        let template = Template::new(&compile::component(path, cache)?, limits)?;
        // The types of the exports are checked when a sandbox starts.
        let first = template.start()?;
        Ok(Self { template: Arc::new(template), idle: Arc::new(Mutex::new(vec![first])) })
    }

    /// A handle that shares no sandbox with this one, like [`Policy::isolated`](rollguard_runtime::Policy::isolated).
    #[must_use]
    pub fn isolated(&self) -> Self {
        Self { template: self.template.clone(), idle: Arc::default() }
    }

    /// Every rule that [`check`](Self::check) can report.
    ///
    /// # Errors
    ///
    /// If the policy crashes or passes one of its [`Limits`].
    pub fn rules(&self) -> Result<Vec<Rule>, Error> {
        self.call(async |guest, store| guest.func_rules().call_async(store, ()).await)
    }

    /// The objects that [`check`](Self::check) needs beside `subject`.
    ///
    /// # Errors
    ///
    /// As for [`rules`](Self::rules), and [`Error::InvalidInput`] if the policy refuses its arguments.
    pub fn references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error> {
        Ok(self.call(async |guest, store| {
            guest.func_references().call_async(store, (subject, settings)).await
        })??)
    }

    /// Every fault that the policy finds in the request's subject.
    ///
    /// # Errors
    ///
    /// As for [`references`](Self::references).
    pub fn check(&self, request: &Request) -> Result<Vec<Finding>, Error> {
        Ok(self.call(async |guest, store| guest.func_check().call_async(store, (request,)).await)??)
    }

    fn call<T>(
        &self,
        function: impl AsyncFnOnce(&Guest, &mut Store<Host>) -> wasmtime::Result<(T,)>,
    ) -> Result<T, Error> {
        let warm = self.idle().pop();
        let mut sandbox = warm.map_or_else(|| self.template.start(), Ok)?;
        let limits = self.template.limits;
        limits.arm(&mut sandbox.store);
        // On failure the sandbox is dropped here: its memory may be in any state.
        let (answer,) = waiting::at_most(limits.time, function(&sandbox.guest, &mut sandbox.store))
            .map_err(|error| limits.explain(error))?;
        self.idle().push(sandbox);
        Ok(answer)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Sandbox>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Plugin").field("limits", &self.template.limits).finish_non_exhaustive()
    }
}
