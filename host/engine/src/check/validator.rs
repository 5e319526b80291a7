//! Anything that implements the `validate` interface.

use std::path::Path;
use std::sync::Arc;

use rollguard_plugin::Plugin;
use rollguard_runtime::validate::{Finding, Reference, Request, Rule};
use rollguard_runtime::{Error, Policy, Setting};

pub trait Validator: Send + Sync {
    fn rules(&self) -> Result<Vec<Rule>, Error>;
    fn references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error>;
    fn check(&self, request: &Request) -> Result<Vec<Finding>, Error>;
}

macro_rules! by_own_methods {
    ($($handle:ty),*) => {$(
        impl Validator for $handle {
            fn rules(&self) -> Result<Vec<Rule>, Error> {
                self.rules()
            }

            fn references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error> {
                self.references(subject, settings)
            }

            fn check(&self, request: &Request) -> Result<Vec<Finding>, Error> {
                self.check(request)
            }
        }
    )*};
}

by_own_methods!(Policy, Plugin);

/// A policy that a user brought.
#[derive(Clone)]
pub(super) struct UserPolicy {
    pub plugin: Plugin,
    pub path: Arc<Path>,
}

/// One of the policies in use, which errors name.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub validator: &'a dyn Validator,
    /// `None` for the built-in policy.
    pub path: Option<&'a Path>,
}

impl Judge<'_> {
    pub fn name(self) -> String {
        self.path
            .map_or_else(|| "the built-in policy".to_owned(), |path| format!("policy {}", path.display()))
    }

    /// Says whose `error` it is, unless that goes without saying.
    pub fn owning(self, error: anyhow::Error) -> anyhow::Error {
        if self.path.is_some() { error.context(self.name()) } else { error }
    }
}
