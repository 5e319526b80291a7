//! Decides whether a write to a cluster may go ahead.

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::admission::Guest;

use crate::validate::Finding;
use crate::{Error, ObjectId, Policy, Setting};

pub use interfaces::admission::{Opinion, Request, Scene, Verdict};

impl Policy {
    /// Decides on one write. An update is denied only for a fault that it adds.
    ///
    /// ```
    /// # use rollguard_runtime as rollguard;
    /// use rollguard::Policy;
    /// use rollguard::admission::Request;
    ///
    /// let route = r#"{
    ///     "apiVersion": "networking.istio.io/v1", "kind": "VirtualService", "metadata": {"name": "web"},
    ///     "spec": {"http": [{"route": [{"destination": {"host": "web"}, "weight": -25}]}]}
    /// }"#;
    /// let verdict = Policy::new()?.review(&Request::new(route, None))?;
    /// assert!(!verdict.allowed && verdict.denials[0].starts_with("weight/out-of-range"));
    /// # Ok::<(), rollguard::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if an object is missing or is not a JSON object, or a setting is bad.
    pub fn review(&self, request: &Request) -> Result<Verdict, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_review(store, request))??)
    }

    /// Decides on objects that were checked together. A location's number is an index of `objects`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if a finding has no object, or a setting is bad.
    pub fn decide(
        &self,
        objects: &[ObjectId],
        findings: &[Finding],
        settings: &[Setting],
    ) -> Result<Verdict, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_decide(store, objects, findings, settings))??)
    }
}
