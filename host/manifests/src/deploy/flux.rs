//! What Flux's Kustomization and HelmRelease have in common.

use std::path::PathBuf;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::{Catalog, Deployer, Plan};
use crate::Manifest;
use crate::json::{self, entries, items, scalar_text, text};
use crate::repository::within;
use crate::skip::{MAP, Obstacle};
use crate::trace::Site;

/// An object that a deployer needs, and that is not known yet.
pub struct Want {
    pub name: String,
    /// A ConfigMap or a Secret, and not a source.
    pub holds_values: bool,
}

pub fn wants(deployer: &Manifest, catalog: &Catalog) -> Vec<Want> {
    if !deployer.id.group().ends_with(".toolkit.fluxcd.io") {
        return Vec::new();
    }
    let spec = &deployer.value()["spec"];
    let sources = [&spec["sourceRef"], &spec["chartRef"], &spec["chart"]["spec"]["sourceRef"]];
    let values = items(&spec["valuesFrom"]).iter().chain(items(&spec["postBuild"]["substituteFrom"]));
    let want = |reference: &Value| {
        let (kind, name) = (text(&reference["kind"])?, text(&reference["name"])?);
        let is_missing = catalog.find(deployer, kind, text(&reference["namespace"]), name).is_none();
        is_missing
            .then(|| Want { name: name.to_owned(), holds_values: ["ConfigMap", "Secret"].contains(&kind) })
    };
    sources.into_iter().chain(values).filter_map(want).collect()
}

/// Such as `GitRepository shop`.
pub fn describe(reference: &Value) -> String {
    format!("{} {}", scalar_text(&reference["kind"]), scalar_text(&reference["name"]))
}

impl Deployer<'_> {
    pub(super) fn add_flux_target(&self, plan: &mut Plan) {
        let spec = self.spec.value();
        let config = &spec["kubeConfig"];
        plan.cluster =
            text(&config["secretRef"]["name"]).or(text(&config["configMapRef"]["name"])).map(str::to_owned);
        plan.common_metadata = spec["commonMetadata"].clone();
    }

    pub(super) fn referred(&self, reference: &Value) -> Option<&Arc<Manifest>> {
        self.catalog.find(
            self.manifest,
            text(&reference["kind"])?,
            text(&reference["namespace"]),
            text(&reference["name"])?,
        )
    }

    /// The top folder of a source's files, in which `path` is wanted.
    pub(super) fn flux_checkout(&self, reference: &Value, path: &str) -> Result<PathBuf, Obstacle> {
        // `flux bootstrap` may leave the source out of Git, and an artifact is often pushed from this repository.
        let is_here = !["", "."].contains(&path.trim_matches('/')) && within(self.root, path).exists();
        match self
            .referred(reference)
            .map(|source| self.checkout(&scalar_text(&source.value()["spec"]["url"]), path))
        {
            Some(Err(_)) if reference["kind"] != "GitRepository" && is_here => Ok(self.root.to_owned()),
            Some(checkout) => checkout,
            None if is_here || reference["name"] == "flux-system" => Ok(self.root.to_owned()),
            None => Err(Obstacle::out_of_reach(
                format!("its source {} is not in the input", describe(reference)),
                MAP,
            )),
        }
    }

    /// The keys of a ConfigMap or a Secret, with their text. `None` if it is absent or encrypted.
    pub(super) fn data(&self, reference: &Value) -> Option<Vec<(String, Site)>> {
        let holder = Site::in_object(self.referred(reference)?);
        let entry = |section: &str, key: &String| {
            let site = holder.at(&json::pointer(&[section, key]));
            if reference["kind"] != "Secret" || section != "data" {
                return Some((key.clone(), site));
            }
            let bytes = BASE64_STANDARD.decode(scalar_text(site.value()).replace('\n', "")).ok()?;
            Some((key.clone(), site.meaning(String::from_utf8_lossy(&bytes).into())))
        };
        let keys = ["data", "stringData"]
            .into_iter()
            .flat_map(|section| entries(&holder.value()[section]).map(move |(key, _)| (section, key)));
        keys.map(|(section, key)| entry(section, key))
            .collect::<Option<_>>()
            .filter(|_| holder.value()["sops"].is_null())
    }
}
