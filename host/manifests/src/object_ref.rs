//! What names an object.

use std::fmt;

/// Identifies a Kubernetes object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ObjectRef {
    /// Such as `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// Absent when the object is cluster-scoped or does not say.
    pub namespace: Option<String>,
    /// `metadata.name`.
    pub name: String,
}

impl ObjectRef {
    /// The API group; empty for the core group.
    pub fn group(&self) -> &str {
        // The resolver asks often, and on so short a text this is quicker than `split_once`.
        &self.api_version[..self.api_version.bytes().position(|byte| byte == b'/').unwrap_or(0)]
    }
}

/// Such as `Rollout shop/checkout`.
impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind, self.name),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}
