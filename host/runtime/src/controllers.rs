//! Tells which Argo Rollouts and Flagger are in use.

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::controllers::Guest;

use crate::{Error, Policy, Setting};

pub use interfaces::controllers::{ArgoRelease, Controller, InstalledControllers, Search};

impl Policy {
    /// The release of Argo Rollouts that `version` stands for, such as `v1.6.6` or `chart-2.34.3`. An empty
    /// one is the default, and `none` gives `None`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if there is no such release or chart.
    pub fn argo_release(&self, version: &str) -> Result<Option<ArgoRelease>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_release(store, version))??)
    }

    /// Where to look for the objects that [`installed_controllers`](Self::installed_controllers) needs.
    ///
    /// # Errors
    ///
    /// If the call passes one of its [`Limits`](crate::Limits).
    pub fn controller_searches(&self) -> Result<Vec<Search>, Error> {
        self.call(|guest: &Guest, store| guest.call_searches(store))
    }

    /// The controllers among `objects`, and the settings that make other calls follow them.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if an object is not a JSON object or a setting has a bad value.
    pub fn installed_controllers(
        &self,
        objects: &[String],
        settings: &[Setting],
    ) -> Result<InstalledControllers, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_installed(store, objects, settings))??)
    }
}
