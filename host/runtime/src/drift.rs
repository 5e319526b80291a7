//! Predicts what applying a manifest would change, offline and without write access.

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::drift::Guest;

use crate::{Error, Policy};

pub use interfaces::drift::{Caveat, Change, Comparison, NonChange, Request, Status};

impl Policy {
    /// What a forced server-side apply of the request's manifest would change.
    ///
    /// ```
    /// # use rollguard_runtime as rollguard;
    /// use rollguard::Policy;
    /// use rollguard::drift::{Request, Status};
    ///
    /// let quota = |memory: &str| format!(
    ///     r#"{{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {{"name": "shop"}},
    ///          "spec": {{"hard": {{"memory": "{memory}"}}}}}}"#
    /// );
    /// let comparison = Policy::new()?.diff(&Request::new(quota("1024Mi"), Some(quota("1Gi"))))?;
    /// assert_eq!(comparison.status, Status::InSync);
    /// assert_eq!(comparison.ignored[0].reason, "the same quantity");
    /// # Ok::<(), rollguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if an object is not a JSON object, or the two are not the same one.
    pub fn diff(&self, request: &Request) -> Result<Comparison, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_diff(store, request))??)
    }
}
