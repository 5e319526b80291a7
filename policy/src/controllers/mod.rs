//! Which Argo Rollouts and Flagger are in use.

mod argo;
mod deployment;
mod flagger;

pub(crate) use argo::{CONFIG_NAME, METRIC_PLUGINS, ROUTER_PLUGINS, STEP_PLUGINS};

use crate::api::controllers::{ArgoRelease, Controller, InstalledControllers, Search};
use crate::api::validate::Target;
use crate::api::{InvalidInput, Setting};
use crate::model::{Document, Kind};
use crate::releases::{ArgoVersion, chart};
use crate::settings::{INSTALLED, Installation, Settings};

/// One installation, as people and as the rules are told of it.
type Found = (Controller, Installation);

/// The release that a user's version stands for. `None` for `none`.
pub fn release(version: &str) -> Result<Option<ArgoRelease>, InvalidInput> {
    let release = if version.is_empty() { Some(ArgoVersion::DEFAULT) } else { ArgoVersion::parse(version)? };
    Ok(release.map(|release| ArgoRelease {
        version: release.in_full(),
        chart: chart::named_by(version).map(str::to_owned),
        caveat: argo::caveat(release),
    }))
}

/// By name and by label, since a list of every Deployment would be slow in a large cluster.
pub fn searches() -> Vec<Search> {
    let search = |kind: Kind, name: Option<&str>, labels: Option<&str>, usual: &[&str]| Search {
        target: Target {
            group: kind.group.to_owned(),
            kind: kind.name.to_owned(),
            namespace: None,
            name: name.map(str::to_owned),
        },
        labels: labels.map(str::to_owned),
        usual_namespaces: usual.iter().map(|namespace| (*namespace).to_owned()).collect(),
    };
    vec![
        search(Kind::DEPLOYMENT, Some(argo::PROGRAM), None, argo::NAMESPACES),
        search(Kind::DEPLOYMENT, None, Some("app.kubernetes.io/part-of=argo-rollouts"), argo::NAMESPACES),
        search(Kind::DEPLOYMENT, None, Some("app.kubernetes.io/name in (argo-rollouts,flagger)"), &[]),
        search(Kind::CONFIG_MAP, Some(CONFIG_NAME), None, argo::NAMESPACES),
        search(Kind::DEPLOYMENT, Some(flagger::PROGRAM), None, flagger::NAMESPACES),
    ]
}

/// The controllers among `objects`.
pub fn installed(objects: &[String], settings: &[Setting]) -> Result<InstalledControllers, InvalidInput> {
    let settings = Settings::parse(settings)?;
    let documents = Document::parse_all(objects, settings.namespace)?;
    let mut objects: Vec<_> = documents.iter().map(Document::object).collect();
    objects.sort_by_key(|object| object.namespace().0);
    let found = argo::all(&objects, &settings.absent).into_iter().chain(flagger::all(&objects));
    let (controllers, installations): (Vec<_>, Vec<_>) = found.unzip();
    let value = serde_json::to_string(&installations).unwrap_or_default();
    Ok(InstalledControllers { controllers, settings: vec![Setting { name: INSTALLED.to_owned(), value }] })
}
