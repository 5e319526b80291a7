//! The options that calls accept.

mod cluster;
mod kustomize;
mod owners;

pub(crate) use cluster::{Absent, INSTALLED, Installation, Plugins, Product};
pub(crate) use kustomize::{BaseContainer, BaseContainers, Rename};
pub(crate) use owners::Owners;
use serde::de::DeserializeOwned;

use crate::api::{InvalidInput, Setting};
use crate::model::{Kind, same};
use crate::releases::ArgoVersion;
use crate::rules::groups::Enabled;
use crate::wording::closest;

/// The settings of every function. A host may give them all to each.
const NAMES: &[&str] = &[
    "absent-objects",
    "argo-version",
    "base-containers",
    "baseline",
    "canary-replicas",
    "canary-weight",
    "defined-kinds",
    "enable",
    "enforce",
    "field-manager",
    "given-kinds",
    INSTALLED,
    "live-audit",
    "namespace",
    "other-rules",
    "owners",
    "pass-at-pause",
    "percentage",
    "promote-unhealthy",
    "renames",
    "replicas",
    "resumed",
    "router",
    "severity",
    "served-splits",
    "smi-version",
    "source-path",
    "wanted-images",
    "wanted-revision",
];

/// The parsed `list<setting>` of a call.
#[derive(Debug)]
pub(crate) struct Settings<'a> {
    /// `None` when a controller other than Argo Rollouts carries out Rollouts.
    pub argo: Option<ArgoVersion>,
    pub namespace: Option<&'a str>,
    pub source_path: Option<&'a str>,
    pub field_manager: Option<&'a str>,
    /// Comma-separated ids of other policies' rules.
    pub other_rules: &'a str,
    pub owners: Owners,
    pub renames: Vec<Rename>,
    pub base_containers: Option<BaseContainers>,
    pub enabled: Enabled<'a>,
    pub absent: Absent,
    /// Whether the subjects are a cluster's own objects, with nothing to apply.
    pub is_audit: bool,
    /// With no live state, the names of the only kinds that the host has, with commas between.
    pub given_kinds: Option<&'a str>,
    /// Whether nobody looked for the subject's related objects, so that none counts as missing.
    pub is_alone: bool,
    /// Whether `argo` was given or found, and is not just the default.
    pub knows_argo: bool,
    pub accepted: Accepted,
    /// The kinds whose CRD comes with each subject, as `Kind.group` with commas between.
    pub defined_kinds: &'a str,
    /// After [`Self::for_subject`], only those that serve the subject.
    pub installations: Vec<Installation>,
}

/// Which subjects have been through the CRD that they are judged for, and so have no field that it lacks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Accepted {
    IfLive,
    /// The API server drops unknown fields and adds defaults before it calls a webhook.
    Always,
    /// A downgrade brings an older CRD.
    Never,
}

impl<'a> Settings<'a> {
    pub fn parse(settings: &'a [Setting]) -> Result<Self, InvalidInput> {
        let get = |name| value_of(settings, name);
        Ok(Self {
            argo: get("argo-version").map_or(Ok(Some(ArgoVersion::DEFAULT)), ArgoVersion::parse)?,
            namespace: get("namespace"),
            source_path: get("source-path"),
            field_manager: get("field-manager"),
            other_rules: get("other-rules").unwrap_or_default(),
            owners: Owners::of(settings)?,
            renames: json_of(settings, "renames")?.unwrap_or_default(),
            base_containers: json_of(settings, "base-containers")?,
            enabled: Enabled::parse(get("enable"))?,
            absent: json_of(settings, "absent-objects")?.unwrap_or_default(),
            is_audit: get("live-audit") == Some("true"),
            given_kinds: get("given-kinds"),
            is_alone: false,
            knows_argo: get("argo-version").is_some(),
            accepted: Accepted::IfLive,
            defined_kinds: get("defined-kinds").unwrap_or_default(),
            installations: json_of(settings, INSTALLED)?.unwrap_or_default(),
        })
    }

    pub fn has_crd_of(&self, kind: Kind) -> bool {
        let mut defined = self.defined_kinds.split_terminator(',');
        defined.any(|defined| defined.split_once('.') == Some((kind.name, kind.group)))
    }
}

fn json_of<T: DeserializeOwned>(settings: &[Setting], name: &str) -> Result<Option<T>, InvalidInput> {
    let parsed = value_of(settings, name).map(serde_json::from_str).transpose();
    parsed.map_err(|error| InvalidInput::new(format!("the setting `{name}` is not valid: {error}")))
}

/// The last value given for a setting, unless it is empty.
pub(crate) fn value_of<'a>(settings: &'a [Setting], name: &str) -> Option<&'a str> {
    let setting = settings.iter().rfind(|setting| same(&setting.name, name))?;
    Some(setting.value.as_str()).filter(|value| !value.is_empty())
}

/// Refuses a name that is nearly one of ours. A quite different one may be another policy's.
pub(crate) fn spelt_right(settings: &[Setting]) -> Result<&[Setting], InvalidInput> {
    let names = settings.iter().map(|setting| setting.name.as_str());
    for name in names.filter(|name| !NAMES.iter().any(|known| same(known, name))) {
        if let Some(meant) = closest(name, NAMES.iter().copied()).filter(|meant| is_typo(name, meant)) {
            return Err(InvalidInput::new(format!("there is no setting `{name}`; did you mean `{meant}`?")));
        }
    }
    Ok(settings)
}

/// Stricter than for a field: `istio-version` is near `smi-version`, and is no mistake.
fn is_typo(name: &str, meant: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(['-', '_', ' ', '.'], "");
    strsim::osa_distance(&letters(name), &letters(meant)) <= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_miss_of_a_name_is_refused() {
        let is_taken = |name: &str| spelt_right(&[Setting { name: name.into(), value: "1".into() }]).is_ok();
        for misspelt in ["argoVersion", "argo_version", "argo-verison", "Namespace", "namespaces", "replica"]
        {
            assert!(!is_taken(misspelt), "{misspelt}");
        }
        for name in NAMES.iter().chain(&["team", "istio-version", "flux-version"]) {
            assert!(is_taken(name), "{name}");
        }
    }
}
