//! The kinds of workload, and how a user names one.

use std::str::FromStr;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::Selector;
use rollguard_cluster::{Discovery, Error, Resource};
use serde_json::Value;

/// A kind of workload.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Kind {
    Rollout,
    Deployment,
    /// Flagger's
    Canary,
}

impl Kind {
    pub(crate) const ALL: [Self; 3] = [Self::Rollout, Self::Canary, Self::Deployment];

    /// Its API group and its name.
    pub(crate) fn id(self) -> (&'static str, &'static str) {
        match self {
            Self::Rollout => ("argoproj.io", "Rollout"),
            Self::Deployment => ("apps", "Deployment"),
            Self::Canary => ("flagger.app", "Canary"),
        }
    }

    pub(crate) async fn resource(self, discovery: &mut Discovery) -> Result<Resource, Error> {
        let (group, name) = self.id();
        discovery.resource(group, name, None).await
    }

    /// The kind that owns its ReplicaSets.
    pub(crate) fn pod_owner(self) -> Self {
        if self == Self::Canary { Self::Deployment } else { self }
    }

    /// Selects the ReplicaSets and Pods of a workload with this `spec.selector`, or of any.
    pub(crate) fn member_labels(self, selector: Value) -> String {
        let hash_label =
            if self == Self::Rollout { "rollouts-pod-template-hash" } else { "pod-template-hash" };
        let own = serde_json::from_value::<LabelSelector>(selector)
            .ok()
            .and_then(|own| Selector::try_from(own).ok());
        match own.filter(|own| !own.selects_all()) {
            Some(own) => format!("{hash_label},{own}"),
            None => hash_label.to_owned(),
        }
    }
}

/// `NAME` or `KIND/NAME`, with kubectl's spellings of the kind.
#[derive(Clone)]
pub struct Named {
    pub(crate) kind: Option<Kind>,
    pub(crate) name: String,
}

impl Named {
    /// The group and the name of its kind if it has one, and its own name.
    #[doc(hidden)]
    pub fn parts(&self) -> (Option<(&'static str, &'static str)>, &str) {
        (self.kind.map(Kind::id), &self.name)
    }
}

impl FromStr for Named {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORMS: &str = "give NAME, rollout/NAME or deployment/NAME, or canary/NAME for Flagger";
        let (kind, name) = text.split_once('/').map_or((None, text), |(kind, name)| (Some(kind), name));
        let kind = kind.map(|kind| match kind.to_lowercase().split('.').next() {
            Some("rollout" | "rollouts" | "ro") => Ok(Kind::Rollout),
            Some("deployment" | "deployments" | "deploy") => Ok(Kind::Deployment),
            Some("canary" | "canaries") => Ok(Kind::Canary),
            _ => Err(FORMS),
        });
        if name.is_empty() { Err(FORMS) } else { Ok(Self { kind: kind.transpose()?, name: name.to_owned() }) }
    }
}
