//! Says what a change does to a Rollout or a Flagger Canary.

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::change::Guest;

use crate::validate::Reference;
use crate::{Error, Policy, Setting};

pub use interfaces::change::{Cause, Consequence, Request, Revision, Safeguard};

impl Policy {
    /// The objects that [`judge_change`](Self::judge_change) needs beside `subject`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `subject` is not a JSON object or a setting has a bad value.
    pub fn change_references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_references(store, subject, settings))??)
    }

    /// What a change does to a release. `None` if it does not touch it.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if an object is not a JSON object, or the two sides do not hold the same
    /// Rollout or Canary.
    pub fn judge_change(&self, request: &Request) -> Result<Option<Consequence>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_judge(store, request))??)
    }
}
