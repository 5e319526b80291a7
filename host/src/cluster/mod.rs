//! Reads from a Kubernetes API server.

use anyhow::{Result, bail};
use rollguard::ObjectId;
use rollguard::validate::Target;

use crate::input::Manifests;

pub struct Cluster {}

impl Cluster {
    pub fn connect(_context: Option<&str>) -> Result<Self> {
        bail!("--cluster is not available yet")
    }

    /// The namespace of the kubeconfig context.
    pub fn default_namespace(&self) -> &str {
        "default"
    }

    /// The objects that match any of `targets`, each once.
    pub fn fetch(&mut self, _targets: &[Target]) -> Result<Manifests> {
        bail!("--cluster is not available yet")
    }

    /// As [`fetch`](Self::fetch), but a kind that is not served, or that may not be read, is passed over.
    pub fn fetch_if_possible(&mut self, _targets: &[Target]) -> Result<Manifests> {
        bail!("--cluster is not available yet")
    }

    /// The CRDs of the custom kinds among `objects`.
    pub fn definitions(&mut self, _objects: &[&ObjectId]) -> Result<Manifests> {
        bail!("--cluster is not available yet")
    }
}
