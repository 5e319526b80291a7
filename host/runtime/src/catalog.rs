//! Describes the groups of opt-in rules.

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::catalog::Guest;

use crate::{Error, Policy};

pub use interfaces::catalog::Group;

impl Policy {
    /// The groups of rules that report nothing until the setting `enable` names them.
    ///
    /// # Errors
    ///
    /// If the call passes one of its [`Limits`](crate::Limits).
    pub fn groups(&self) -> Result<Vec<Group>, Error> {
        self.call(|guest: &Guest, store| guest.call_groups(store))
    }
}
