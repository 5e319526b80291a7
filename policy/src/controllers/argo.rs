//! Installations of Argo Rollouts.

use serde_json::Value;

use super::Found;
use super::deployment::Running;
use crate::api::controllers::Controller;
use crate::model::{Kind, Object};
use crate::releases::ArgoVersion;
use crate::settings::{Absent, Installation, Plugins, Product};

pub(super) const PROGRAM: &str = "argo-rollouts";
pub(super) const NAMESPACES: &[&str] = &["argo-rollouts", "argocd", "argo"];

/// The ConfigMap beside the controller, and its lists of plugins.
pub(crate) const CONFIG_NAME: &str = "argo-rollouts-config";
pub(crate) const ROUTER_PLUGINS: &str = "trafficRouterPlugins";
pub(crate) const METRIC_PLUGINS: &str = "metricProviderPlugins";
pub(crate) const STEP_PLUGINS: &str = "stepPlugins";

pub(super) fn all(objects: &[Object], absent: &Absent) -> Vec<Found> {
    let configs = objects.iter().filter(|object| object.is(Kind::CONFIG_MAP) && object.name() == CONFIG_NAME);
    let running = objects.iter().filter_map(|object| Running::of(*object, PROGRAM));
    // With `--controllers=analysis` it carries out no Rollout.
    let running = running.filter(|running| running.flag("controllers").is_none());
    let of_deployment = |running: Running| {
        let home = running.deployment().namespace();
        let plugins = match configs.clone().find(|config| config.namespace().may_be(home)) {
            Some(config) => plugins_in(*config),
            None => absent.has(Kind::CONFIG_MAP, home, CONFIG_NAME).then(Plugins::new),
        };
        let watched = running.flag("namespace").or(home.0).filter(|_| running.has_switch("namespaced"));
        let installation = Installation {
            only_in: watched.map(str::to_owned),
            instance: running.flag("instance-id").map(str::to_owned),
            ..Installation::default()
        };
        let release = running.version().and_then(|version| ArgoVersion::parse(version).ok()?);
        found(running.deployment(), release, plugins, installation)
    };
    let deployed: Vec<_> = running.map(of_deployment).collect();
    if !deployed.is_empty() {
        return deployed;
    }
    configs.map(|config| found(*config, None, plugins_in(*config), Installation::default())).collect()
}

fn found(
    object: Object,
    release: Option<ArgoVersion>,
    plugins: Option<Plugins>,
    rest: Installation,
) -> Found {
    let version = release.map(ArgoVersion::in_full);
    let controller = Controller {
        name: "Argo Rollouts".to_owned(),
        object: object.id(),
        version: version.clone(),
        plugins: plugins.as_ref().map(|plugins| plugins.iter().map(|(_, name)| name.clone()).collect()),
        caveat: release.and_then(caveat),
    };
    (controller, Installation { product: Product::ArgoRollouts, version, plugins, ..rest })
}

/// `None` if a list cannot be read, since a plugin might be in it.
fn plugins_in(config: Object) -> Option<Plugins> {
    let mut plugins = Plugins::new();
    for key in [ROUTER_PLUGINS, METRIC_PLUGINS, STEP_PLUGINS] {
        let Some(text) = config.at("data").get(key).present() else { continue };
        let text = Some(text.str()?.trim()).filter(|text| !text.is_empty()).unwrap_or("null");
        let listed: Value = serde_json::from_str(text).ok()?;
        if listed.is_null() {
            continue;
        }
        for plugin in listed.as_array()? {
            plugins.push((key.to_owned(), plugin.get("name")?.as_str()?.to_owned()));
        }
    }
    Some(plugins)
}

pub(super) fn caveat(release: ArgoVersion) -> Option<String> {
    let (oldest, newest) = (ArgoVersion::OLDEST, ArgoVersion::NEWEST);
    if release < oldest {
        Some(format!("Argo Rollouts {release} is older than {oldest}, the oldest release that is known"))
    } else if release > newest {
        Some(format!(
            "Argo Rollouts {release} is newer than {newest}, the newest release that is known in full"
        ))
    } else {
        None
    }
}
