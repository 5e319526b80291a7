//! Says what another release of Argo Rollouts does to one object.

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::upgrade::Guest;

use crate::validate::Request;
use crate::{Error, Policy};

pub use interfaces::upgrade::{DatedFinding, Difference, Impact};

impl Policy {
    /// What a move to `version` does to the request's subject. Its settings say which release runs now.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] as for [`check`](Self::check), or if either release is not known.
    pub fn judge_upgrade(&self, request: &Request, version: &str) -> Result<Impact, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_judge(store, request, version))??)
    }
}
