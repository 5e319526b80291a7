//! What an Argo CD or Flux object deploys.

mod application;
mod application_helm;
mod application_kustomize;
mod application_set;
mod catalog;
mod flux;
mod flux_kustomization;
mod helm_release;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

pub use catalog::Catalog;
pub use flux::{Want, wants};

use crate::render::Job;
use crate::repository::{Repository, Url, within};
use crate::skip::{MAP, Obstacle, PIPE, Skip};
use crate::trace::Site;
use crate::{Manifest, Manifests};

/// Something that gives objects.
pub enum Part {
    File(PathBuf),
    Job(Arc<Job>),
    Objects(Manifests),
}

/// What one deployer applies, and where.
#[derive(Default)]
pub struct Plan {
    /// `None` for the cluster that the deployer is in.
    pub cluster: Option<String>,
    pub namespace: Option<String>,
    pub parts: Vec<Part>,
    /// The `labels` and `annotations` that every object gets.
    pub common_metadata: Value,
    /// What it uses beside its parts.
    pub claims: Vec<PathBuf>,
    pub skipped: Vec<Skip>,
}

/// A deployer, and what it can see.
pub struct Deployer<'a> {
    manifest: &'a Arc<Manifest>,
    spec: Site,
    repository: &'a Repository,
    catalog: &'a Catalog,
    /// The top folder of the repository that it is written in.
    root: &'a Path,
}

type Planner = fn(&Deployer, &mut Plan) -> Result<(), Obstacle>;

fn planner(manifest: &Manifest) -> Option<Planner> {
    // Nearly every object ends here, before its group is cut out.
    if !["Application", "ApplicationSet", "Kustomization", "HelmRelease"].contains(&manifest.id.kind.as_str())
    {
        return None;
    }
    match (manifest.id.group(), manifest.id.kind.as_str()) {
        ("argoproj.io", "Application") => Some(application::plan),
        ("argoproj.io", "ApplicationSet") => Some(application_set::plan),
        ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(flux_kustomization::plan),
        ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(helm_release::plan),
        ("helm.fluxcd.io" | "flux.weave.works", "HelmRelease") => {
            Some(|_, _| Err(Obstacle::out_of_reach("it is for Flux 1", PIPE)))
        }
        _ => None,
    }
}

pub fn is_deployer(manifest: &Manifest) -> bool {
    planner(manifest).is_some()
}

pub fn plan(manifest: &Arc<Manifest>, repository: &Repository, catalog: &Catalog) -> Plan {
    let root = match manifest.target() {
        Some(target) => Some(target.root.as_path()),
        None => repository.root_of(manifest.scope()),
    };
    let spec = Site::in_object(manifest).at("/spec");
    let deployer = Deployer { manifest, spec, repository, catalog, root: root.unwrap_or(&repository.here) };
    let mut plan = Plan::default();
    if let Some(Err(obstacle)) = planner(manifest).map(|planner| planner(&deployer, &mut plan)) {
        plan.skipped.push(skip(manifest, obstacle));
    }
    plan
}

/// Names a deployer that cannot be followed, or not all the way.
pub fn skip(deployer: &Manifest, Obstacle { reason, help, .. }: Obstacle) -> Skip {
    let file = deployer.locate("").map(|position| position.on_disk().0);
    Skip::new(file.unwrap_or_default(), format!("{deployer}: {reason}"), help)
}

impl Deployer<'_> {
    /// The top folder of the Git repository at `address`, in which `path` is wanted.
    fn checkout(&self, address: &str, path: &str) -> Result<PathBuf, Obstacle> {
        let url = Url::new(address);
        self.repository.checkout_of(&url, self.root, path).ok_or_else(|| {
            let wanted = Some(path.trim_start_matches("./").trim_matches('/'))
                .filter(|path| !["", "."].contains(path));
            let wanted = wanted.map(|path| format!("{path} of ")).unwrap_or_default();
            Obstacle::out_of_reach(format!("{wanted}{url} is not in this repository"), MAP)
        })
    }

    /// The folder at `path` in a checkout.
    fn folder(&self, checkout: &Path, path: &str) -> Result<PathBuf, Obstacle> {
        let folder = within(checkout, path);
        if !folder.starts_with(checkout) || !self.repository.holds(&folder) {
            return Err(Obstacle::broken(format!("its path {path} leads outside the repository")));
        }
        if !folder.is_dir() {
            return Err(Obstacle::broken(format!("there is no folder {}", self.repository.name(&folder))));
        }
        Ok(folder)
    }
}
