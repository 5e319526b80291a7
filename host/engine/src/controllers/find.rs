//! Fetches the controllers' Deployments and ConfigMaps.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rollguard_cluster::Cluster;
use rollguard_manifests::syntax::yaml;
use rollguard_manifests::{Manifest, Manifests};
use rollguard_runtime::Policy;
use rollguard_runtime::controllers::{InstalledControllers, Search};
use rollguard_runtime::validate::Target;
use serde_json::Value;

use crate::Live;
use crate::check::absent;
use crate::check::run::identity;
use crate::live::{matching, query};

pub struct Found {
    pub installed: InstalledControllers,
    /// Whether the account may not look everywhere.
    pub is_hidden: bool,
}

#[derive(Default)]
struct Fetched {
    objects: Manifests,
    absent: Vec<Target>,
    is_hidden: bool,
}

pub fn in_live_state(policy: &Policy, live: Option<&mut Live>, input: &Manifests) -> Result<Found> {
    if live.is_none() && input.iter().all(|manifest| manifest.id.kind != "ConfigMap") {
        let installed = InstalledControllers { controllers: Vec::new(), settings: Vec::new() };
        return Ok(Found { installed, is_hidden: false });
    }
    let searches = policy.controller_searches()?;
    let targets: Vec<_> = searches.iter().map(|search| search.target.clone()).collect();
    let Fetched { objects, absent, is_hidden } = match live {
        None => Fetched::default(),
        Some(Live::Saved(saved)) => Fetched { objects: matching(saved, &targets), ..Fetched::default() },
        Some(Live::Cluster(cluster)) => in_cluster(cluster, &searches)?,
    };
    let mut configs = matching(input, &targets);
    configs.retain(|manifest| manifest.id.kind == "ConfigMap");
    let is_replaced = |live: &Manifest| {
        configs.iter().any(|new| {
            (&new.id.kind, &new.id.name) == (&live.id.kind, &live.id.name)
                && (new.id.namespace.is_none() || new.id.namespace == live.id.namespace)
        })
    };
    let is_running = !objects.is_empty();
    let all = objects.iter().filter(|live| !is_replaced(live)).chain(&configs);
    // Manifests for several clusters may have one name.
    let unique: BTreeMap<_, _> = all.map(|object| ((identity(&object.id), &object.json), object)).collect();
    let objects: Vec<_> = unique.into_values().map(|object| with_json_values(object)).collect();
    let settings = Vec::from_iter(absent::setting(absent.iter()));
    let mut installed = policy.installed_controllers(&objects, &settings)?;
    // A manifest tells which plugins there will be, and nothing of what runs.
    installed.controllers.retain(|_| is_running);
    Ok(Found { installed, is_hidden })
}

fn in_cluster(cluster: &mut Cluster, searches: &[Search]) -> Result<Fetched> {
    let mut fetched = Fetched::default();
    let within =
        |target: &Target, namespace: &str| Target { namespace: Some(namespace.to_owned()), ..target.clone() };
    let home = cluster.default_namespace().to_owned();
    for Search { target, labels, usual_namespaces } in searches {
        if let Some(objects) = cluster.search(&query(target), labels.as_deref())? {
            fetched.objects.extend(objects);
            continue;
        }
        fetched.is_hidden = true;
        for namespace in usual_namespaces.iter().chain([&home]) {
            let objects = cluster.search(&query(&within(target, namespace)), labels.as_deref())?;
            fetched.objects.extend(objects.into_iter().flatten());
        }
    }
    // A controller with no ConfigMap beside it has no plugins, which is not the same as unknown ones.
    let homes: BTreeSet<_> =
        fetched.objects.iter().filter_map(|object| object.id.namespace.clone()).collect();
    for search in searches.iter().filter(|search| search.target.kind == "ConfigMap") {
        for target in homes.iter().map(|namespace| within(&search.target, namespace)) {
            match cluster.search(&query(&target), None)? {
                Some(objects) if objects.is_empty() => fetched.absent.push(target),
                objects => fetched.objects.extend(objects.into_iter().flatten()),
            }
        }
    }
    Ok(fetched)
}

/// The policy reads no YAML, not even inside a ConfigMap.
fn with_json_values(object: &Manifest) -> String {
    let mut value = object.value();
    let Some(data) = value.get_mut("data").and_then(Value::as_object_mut) else { return object.json.clone() };
    for text in data.values_mut() {
        if let Some(tree) = text.as_str().and_then(|text| yaml::parse(text).ok()) {
            *text = tree.root().map_or_else(|| "null".to_owned(), |root| tree.to_json(root)).into();
        }
    }
    value.to_string()
}
