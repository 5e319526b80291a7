//! Anything that implements the `validate` interface.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use rollguard::plugin::Plugin;
use rollguard::validate::{Finding, Reference, Request, Rule};
use rollguard::{Error, Limits, Policy, Setting};

#[derive(Clone)]
pub enum Judge {
    BuiltIn(Policy),
    /// A user's policy and its file.
    Plugin(Plugin, Arc<Path>),
}

impl Judge {
    pub fn load(path: &Path, limits: Limits) -> anyhow::Result<Self> {
        let plugin = Plugin::load(path, limits).with_context(|| format!("policy {}", path.display()))?;
        Ok(Self::Plugin(plugin, path.into()))
    }

    pub fn isolated(&self) -> Self {
        match self {
            Self::BuiltIn(policy) => Self::BuiltIn(policy.isolated()),
            Self::Plugin(plugin, path) => Self::Plugin(plugin.isolated(), path.clone()),
        }
    }

    pub fn rules(&self) -> Result<Vec<Rule>, Error> {
        match self {
            Self::BuiltIn(policy) => policy.rules(),
            Self::Plugin(plugin, _) => plugin.rules(),
        }
    }

    pub fn references(&self, subject: &str, settings: &[Setting]) -> Result<Vec<Reference>, Error> {
        match self {
            Self::BuiltIn(policy) => policy.references(subject, settings),
            Self::Plugin(plugin, _) => plugin.references(subject, settings),
        }
    }

    pub fn check(&self, request: &Request) -> Result<Vec<Finding>, Error> {
        match self {
            Self::BuiltIn(policy) => policy.check(request),
            Self::Plugin(plugin, _) => plugin.check(request),
        }
    }
}

impl fmt::Display for Judge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BuiltIn(_) => f.write_str("the built-in policy"),
            Self::Plugin(_, path) => write!(f, "policy {}", path.display()),
        }
    }
}
