//! Tells a release that is moving from one that is stuck.
//!
//! Call [`Policy::progress`] whenever a workload or its pods change, and again at the verdict's
//! `deadline`. Keep the state that it returns for the next call about the same workload.
//!
//! ```
//! # use rollguard_runtime as rollguard;
//! use rollguard::Policy;
//! use rollguard::progress::{Observation, Phase};
//!
//! let deployment = r#"{
//!     "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
//!     "spec": {"replicas": 3}, "status": {"replicas": 4, "updatedReplicas": 1, "availableReplicas": 3}
//! }"#;
//! let policy = Policy::new()?;
//! let first = policy.progress(None, &Observation::new("2026-03-02T09:00:00Z", deployment), &[])?;
//! assert_eq!(first.verdict.phase, Phase::Progressing);
//!
//! let later = Observation::new("2026-03-02T09:30:00Z", deployment);
//! let verdict = policy.progress(Some(&first.state), &later, &[])?.verdict;
//! assert_eq!(verdict.phase, Phase::Stalled);
//! assert_eq!(verdict.since.as_deref(), Some("2026-03-02T09:10:00Z"));
//! # Ok::<(), rollguard::Error>(())
//! ```

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::progress::Guest;

use crate::validate::Reference;
use crate::{Error, Policy, Setting};

pub use interfaces::progress::{
    Account, Command, Condensed, Decision, Fact, Observation, Outcome, Phase, Ruling, Verdict,
};

impl Policy {
    /// Judges an observation. `state` is from the last outcome for the same workload, if any.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if the workload is not a Rollout, a Deployment or a Flagger Canary, the time
    /// is not RFC 3339, or the state is damaged or in a later format.
    pub fn progress(
        &self,
        state: Option<&str>,
        observation: &Observation,
        settings: &[Setting],
    ) -> Result<Outcome, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_step(store, state, observation, settings))??)
    }

    /// The workloads that [`progress`](Self::progress) and [`gate`](Self::gate) need beside `subject`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `subject` is not a JSON object.
    pub fn progress_references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_references(store, subject, settings))??)
    }

    /// As [`progress`](Self::progress), with what a pipeline that waits for the release should do.
    ///
    /// # Errors
    ///
    /// As for [`progress`](Self::progress).
    pub fn gate(
        &self,
        state: Option<&str>,
        observation: &Observation,
        settings: &[Setting],
    ) -> Result<Ruling, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_gate(store, state, observation, settings))??)
    }

    /// The objects that [`explain`](Self::explain) reads beside `subject`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `subject` is not a JSON object.
    pub fn explain_references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_explain_references(store, subject, settings))??)
    }

    /// Why a release stands where it does, and what to run next. With no `state`, it goes by the times
    /// in the objects.
    ///
    /// # Errors
    ///
    /// As for [`progress`](Self::progress).
    pub fn explain(
        &self,
        state: Option<&str>,
        observation: &Observation,
        settings: &[Setting],
    ) -> Result<Account, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_explain(store, state, observation, settings))??)
    }

    /// Cuts an object down to what [`progress`](Self::progress) reads, for a cache or a recording.
    /// `None` if it plays no part in a release.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `object` is not a Kubernetes object.
    pub fn condense(&self, object: &str) -> Result<Option<Condensed>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_condense(store, object))??)
    }
}
