//! An object with what it needs.

use std::sync::Arc;

use rollguard_manifests::Manifest;
use rollguard_runtime::validate::Reference;

/// An object and the answer of the policies' `references` for it.
pub struct Entry {
    pub manifest: Arc<Manifest>,
    pub(crate) references: Vec<Reference>,
    /// It does not say whose it is, and so counts as referring to everything in its namespace.
    pub(crate) is_unclaimed: bool,
}

impl Entry {
    pub(crate) fn new(manifest: Arc<Manifest>, references: Vec<Reference>) -> Self {
        Self { manifest, references, is_unclaimed: false }
    }
}
