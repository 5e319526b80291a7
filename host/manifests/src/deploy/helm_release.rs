//! A Flux HelmRelease.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::flux::describe;
use super::{Deployer, Part, Plan, flux_kustomization, skip};
use crate::json::{scalar_text, text, texts};
use crate::render::helm::{self, Assignment, Release, Values};
use crate::render::kustomize::{self, Kustomization};
use crate::render::{Ledger, UNKNOWN};
use crate::repository::{File, within};
use crate::skip::Obstacle;
use crate::trace::Site;

const ADD_IT: &str = "add that object to the input";

/// Helm's limit on the name of a release.
const LONGEST_NAME: usize = 53;

pub fn plan(deployer: &Deployer, plan: &mut Plan) -> Result<(), Obstacle> {
    let (repository, spec, id) = (deployer.repository, deployer.spec.value(), &deployer.manifest.id);
    deployer.add_flux_target(plan);
    plan.namespace = text(&spec["targetNamespace"]).or(id.namespace.as_deref()).map(str::to_owned);
    let mut release = Release {
        name: text(&spec["releaseName"])
            .map_or_else(|| default_name(text(&spec["targetNamespace"]), &id.name), str::to_owned),
        namespace: plan.namespace.clone().unwrap_or_else(|| "default".to_owned()),
        skips_schema: spec["install"]["disableSchemaValidation"] == true,
        ..Release::default()
    };
    let folder = chart(deployer, &mut release)?;
    for reference in deployer.spec.items("/valuesFrom") {
        let lacking = add_values(deployer, &reference, &mut release);
        release.ledger.gaps.extend(lacking.map(|obstacle| skip(deployer.manifest, obstacle)));
    }
    release.values.extend(spec["values"].is_object().then(|| Values::at(deployer.spec.at("/values"))));
    let mut job = helm::job(repository, &folder, release);
    job.nearest.get_or_insert_with(|| deployer.spec.clone());
    for renderer in deployer.spec.items("/postRenderers") {
        let (mut kustomization, nearest) = (Kustomization::empty(&folder), job.nearest.clone());
        flux_kustomization::edit(&mut kustomization, &renderer.at("/kustomize"));
        kustomization.charts.push(job);
        job = kustomize::job(repository, kustomization, Ledger::default());
        job.nearest = nearest;
    }
    plan.parts.push(Part::Job(Arc::new(job)));
    Ok(())
}

fn default_name(target_namespace: Option<&str>, name: &str) -> String {
    let name = target_namespace.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}-{name}"));
    if name.len() <= LONGEST_NAME {
        return name;
    }
    format!("{name:.40}-{:.12}", format!("{:x}", Sha256::digest(&name)))
}

/// The chart's folder. Its `valuesFiles` go into `release`.
fn chart(deployer: &Deployer, release: &mut Release) -> Result<PathBuf, Obstacle> {
    let (repository, spec) = (deployer.repository, deployer.spec.value());
    let spec_of = |reference: &Value| {
        let absent = || {
            Obstacle::out_of_reach(format!("its source {} is not in the input", describe(reference)), ADD_IT)
        };
        deployer.referred(reference).map(|source| source.value()["spec"].take()).ok_or_else(absent)
    };
    let chart = if spec["chartRef"].is_object() {
        spec_of(&spec["chartRef"])?
    } else {
        spec["chart"]["spec"].clone()
    };
    if spec["chartRef"]["kind"] == "OCIRepository" {
        let url = scalar_text(&chart["url"]);
        let (address, name) = url.trim_end_matches('/').rsplit_once('/').unwrap_or_default();
        let version =
            text(&chart["ref"]["semver"]).or(text(&chart["ref"]["tag"])).filter(|tag| *tag != "latest");
        return helm::chart_elsewhere(repository, address, name, version.unwrap_or_default());
    }
    let [name, version] = ["chart", "version"].map(|key| scalar_text(&chart[key]));
    let (top, folder) = if chart["sourceRef"]["kind"] == "HelmRepository" {
        let folder = helm::chart_elsewhere(
            repository,
            &scalar_text(&spec_of(&chart["sourceRef"])?["url"]),
            &name,
            &version,
        )?;
        (folder.clone(), folder)
    } else {
        let top = deployer.flux_checkout(&chart["sourceRef"], &name)?;
        (top.clone(), deployer.folder(&top, &name)?)
    };
    for path in text(&chart["valuesFile"])
        .into_iter()
        .chain(texts(&chart["valuesFiles"]))
        .map(|name| within(&top, name))
    {
        if chart["ignoreMissingValuesFiles"] != true || !repository.holds(&path) || path.exists() {
            release.defaults.extend(release.ledger.read_yaml(repository, &path).map(Values::in_file));
        }
    }
    Ok(folder)
}

/// Adds one entry of `valuesFrom`, and returns what the release must do without.
fn add_values(deployer: &Deployer, entry: &Site, release: &mut Release) -> Option<Obstacle> {
    let reference = entry.value();
    let key = text(&reference["valuesKey"]).unwrap_or("values.yaml");
    let found = deployer.data(reference).and_then(|data| data.into_iter().rfind(|(other, _)| other == key));
    let lacking = |what: &str| {
        Obstacle::out_of_reach(
            format!("{what} the key {key} of {}, which is not in the input", describe(reference)),
            ADD_IT,
        )
    };
    match (found, text(&reference["targetPath"])) {
        (Some((_, site)), None) => release.values.push(Values::at(site)),
        (Some((_, site)), Some(path)) => release.assignments.push(assignment(path, site)),
        (None, _) if reference["optional"] == true => {}
        // A chart's values are in its ConfigMap. A Secret adds a few credentials.
        (None, None) if reference["kind"] == "ConfigMap" => release.ledger.stop(lacking("it needs")),
        (None, path) => {
            release.assignments.extend(path.map(|path| Assignment::text(path, UNKNOWN, entry.clone())));
            return Some(lacking("it is checked without"));
        }
    }
    None
}

fn assignment(path: &str, site: Site) -> Assignment {
    let value = scalar_text(site.value());
    let quoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    match quoted {
        // Other users of the machine can read a command line.
        _ if site.is_secret() => Assignment::content(path, File::made(quoted.unwrap_or(&value)), site),
        Some(text) => Assignment::text(path, text, site),
        None => Assignment::typed(path, &value, site),
    }
}
