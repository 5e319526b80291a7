//! Which lists a watch follows.

use std::str::FromStr;

use anyhow::{Context, Result};
use k8s_openapi::api::apps::v1::ReplicaSet;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::Selector;
use serde_json::Value;

use crate::Options;
use crate::teller::Teller;
use rollguard_cluster::{Client, Discovery, Error, Filter, Resource};

/// A kind of workload.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Kind {
    Rollout,
    Deployment,
}

impl Kind {
    async fn resource(self, discovery: &mut Discovery) -> Result<Resource, Error> {
        match self {
            Self::Rollout => discovery.resource("argoproj.io", "Rollout", None).await,
            Self::Deployment => discovery.resource("apps", "Deployment", None).await,
        }
    }

    /// Selects the ReplicaSets and Pods of a workload with this `spec.selector`, or of any.
    pub(crate) fn member_labels(self, selector: Value) -> String {
        let hash_label = match self {
            Self::Rollout => "rollouts-pod-template-hash",
            Self::Deployment => "pod-template-hash",
        };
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
    kind: Kind,
    name: String,
}

impl FromStr for Named {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, name) = text.split_once('/').unwrap_or(("rollout", text));
        let kind = match kind.to_lowercase().split('.').next() {
            Some("rollout" | "rollouts" | "ro") => Kind::Rollout,
            Some("deployment" | "deployments" | "deploy") => Kind::Deployment,
            _ => return Err("give NAME, rollout/NAME or deployment/NAME"),
        };
        Ok(Self { kind, name: name.to_owned() })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Workloads,
    ReplicaSets,
    /// These only add evidence, so a watch can do without them.
    Pods,
}

pub struct Source {
    pub kind: Kind,
    pub role: Role,
    pub resource: Resource,
    pub filter: Filter,
}

/// What the flags select.
pub struct Scope {
    pub sources: Vec<Source>,
    /// `None` for every namespace.
    pub namespace: Option<String>,
    /// The uid of the one workload that was named.
    pub uid: Option<String>,
}

impl Scope {
    pub async fn resolve(client: &Client, options: &Options, teller: &mut Teller<'_>) -> Result<Self> {
        let namespace = options.namespace.as_deref().unwrap_or(client.default_namespace());
        let mut scope = Self {
            sources: Vec::new(),
            namespace: (!options.all_namespaces).then(|| namespace.to_owned()),
            uid: None,
        };
        let mut discovery = Discovery::new(client.clone());

        if let Some(Named { kind, name }) = &options.name {
            let resource = kind.resource(&mut discovery).await?;
            let workload = client.get(&resource, Some(namespace), name).await?;
            let workload = workload.with_context(|| {
                format!("there is no {} `{name}` in namespace `{namespace}`", resource.api.kind)
            })?;
            let filter = Filter { name: Some(name.clone()), ..scope.filter(None) };
            scope.add(*kind, resource, filter, workload.data["spec"]["selector"].clone());
            scope.uid = workload.metadata.uid;
            return Ok(scope);
        }

        let mut refusals = Vec::new();
        for kind in options.kind.map_or(vec![Kind::Rollout, Kind::Deployment], |kind| vec![kind]) {
            let filter = scope.filter(options.selector.clone());
            match listable(client, kind.resource(&mut discovery).await, &filter).await {
                Ok(resource) => scope.add(kind, resource, filter, Value::Null),
                Err(error @ (Error::NotServed { .. } | Error::Forbidden(_))) => refusals.push(error),
                Err(error) => return Err(error.into()),
            }
        }
        match refusals.into_iter().next() {
            Some(refusal) if scope.sources.is_empty() => return Err(refusal.into()),
            Some(refusal) => {
                let kind = &scope.sources[0].resource.api.kind;
                teller.note(&format!("watching only {kind}s: {refusal}"));
            }
            None => {}
        }
        Ok(scope)
    }

    fn filter(&self, labels: Option<String>) -> Filter {
        Filter { namespace: self.namespace.clone(), name: None, labels }
    }

    fn add(&mut self, kind: Kind, resource: Resource, filter: Filter, selector: Value) {
        let members = self.filter(Some(kind.member_labels(selector)));
        self.sources.extend([
            Source { kind, role: Role::Workloads, resource, filter },
            Source {
                kind,
                role: Role::ReplicaSets,
                resource: Resource::built_in::<ReplicaSet>(),
                filter: members.clone(),
            },
            Source { kind, role: Role::Pods, resource: Resource::built_in::<Pod>(), filter: members },
        ]);
    }
}

/// Tries the list for one object, to learn of a bad selector or a missing permission at once.
async fn listable(
    client: &Client,
    resource: Result<Resource, Error>,
    filter: &Filter,
) -> Result<Resource, Error> {
    let resource = resource?;
    let one =
        kube::api::ListParams { label_selector: filter.labels.clone(), limit: Some(1), ..Default::default() };
    client.send(client.api(&resource, filter.namespace.as_deref()).list_metadata(&one)).await?;
    Ok(resource)
}
