//! Compares manifests with their live versions.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rollguard_manifests::{Manifest, Manifests};
use rollguard_runtime::drift::{Comparison, Request};
use rollguard_runtime::{Policy, Setting};

use crate::Live;
use crate::blame::blame;
use crate::check::provenance;
use crate::config::Config;
use crate::live::Before;

/// A manifest, and what applying it would do.
pub struct Compared<'a> {
    pub manifest: &'a Manifest,
    pub comparison: Comparison,
}

/// The answer for each of `manifests`, in order. One that fails does not stop the rest.
pub fn compare<'a>(
    policy: &Policy,
    manifests: &'a Manifests,
    live: &mut Live,
    config: &Config,
) -> Result<Vec<Result<Compared<'a>>>> {
    let versions = live.versions_of(manifests, config.namespace.as_deref())?;
    let (before, settings) = (Before::with(versions, live.definitions(manifests)?), config.settings());
    let compare = |(number, manifest): (usize, &'a Arc<Manifest>)| {
        let (version, definition) = before.of(number, manifest);
        let owner = provenance::owner(manifest);
        let request = Request {
            related: owner.into_iter().chain(definition).map(|other| other.json.clone()).collect(),
            settings: settings.iter().cloned().chain(owner.map(|_| Setting::new("owners", "0=1"))).collect(),
            ..Request::new(&manifest.json, version.map(|version| version.json.clone()))
        };
        let comparison = policy.diff(&request).map_err(|error| blame(error, manifest, &[]))?;
        Ok(Compared { manifest, comparison })
    };
    Ok(manifests.par_iter().enumerate().map(compare).collect())
}
