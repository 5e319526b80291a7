//! Finds the faults of one object, given the objects around it.

use rollguard_component::bindings::interfaces;
use rollguard_component::bindings::interfaces::validate::Guest;

use crate::{Error, Policy, Setting};

pub use interfaces::validate::{Edit, Finding, Location, Reference, Request, Rule, Severity, Target};

impl Policy {
    /// Every rule that [`check`](Self::check) can report, in order of id.
    ///
    /// # Errors
    ///
    /// If the call passes one of its [`Limits`](crate::Limits).
    pub fn rules(&self) -> Result<Vec<Rule>, Error> {
        self.call(|guest: &Guest, store| guest.call_rules(store))
    }

    /// The objects that [`check`](Self::check) needs beside `subject`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if `subject` is not a JSON object or a setting has a bad value.
    pub fn references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_references(store, subject, settings))??)
    }

    /// Every fault of the request's subject. A related object that is left out is never an error.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidInput`] if an object is not a JSON object or a setting has a bad value.
    pub fn check(&self, request: &Request) -> Result<Vec<Finding>, Error> {
        Ok(self.call(|guest: &Guest, store| guest.call_check(store, request))??)
    }
}
