//! Which lists a watch follows.

use anyhow::{Context, Result};
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, ReplicaSet};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{DynamicObject, ResourceExt};
use rollguard_cluster::{Client, Discovery, Error, Filter, Resource, manifest};
use rollguard_runtime::Policy;
use rollguard_runtime::validate::Reference;
use serde_json::Value;

use crate::teller::Teller;
use crate::{Kind, Named, Options};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Workloads,
    /// What a `workloadRef` or a `targetRef` names. A watch can do without these.
    Lenders,
    ReplicaSets,
    /// These only add evidence, so a watch can do without them.
    Pods,
}

pub struct Source {
    /// The workloads that it has, or is for.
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

struct Resolving<'a, 't> {
    client: &'a Client,
    policy: &'a Policy,
    discovery: Discovery,
    teller: &'a mut Teller<'t>,
    scope: Scope,
}

impl Scope {
    pub async fn resolve(
        client: &Client,
        policy: &Policy,
        options: &Options,
        teller: &mut Teller<'_>,
    ) -> Result<Self> {
        let namespace = options.namespace.as_deref().unwrap_or(client.default_namespace());
        let scope = Self {
            sources: Vec::new(),
            namespace: (!options.all_namespaces).then(|| namespace.to_owned()),
            uid: None,
        };
        let mut resolving =
            Resolving { client, policy, discovery: Discovery::new(client.clone()), teller, scope };
        match &options.name {
            Some(named) => resolving.one(named, namespace).await?,
            None => resolving.many(options).await?,
        }
        Ok(resolving.scope)
    }

    fn add(
        &mut self,
        kind: Kind,
        role: Role,
        resource: Resource,
        name: Option<String>,
        labels: Option<String>,
    ) {
        let filter = Filter { namespace: self.namespace.clone(), name, labels };
        self.sources.push(Source { kind, role, resource, filter });
    }

    fn add_members(&mut self, owner: Kind, selector: Value) {
        if !self.sources.iter().any(|source| source.kind == owner && source.role == Role::ReplicaSets) {
            let labels = Some(owner.member_labels(selector));
            self.add(owner, Role::ReplicaSets, Resource::built_in::<ReplicaSet>(), None, labels.clone());
            self.add(owner, Role::Pods, Resource::built_in::<Pod>(), None, labels);
        }
    }
}

impl Resolving<'_, '_> {
    async fn one(&mut self, Named { kind, name }: &Named, namespace: &str) -> Result<()> {
        let kind = kind.unwrap_or(Kind::Rollout);
        let resource = kind.resource(&mut self.discovery).await?;
        let workload = self.client.get(&resource, Some(namespace), name).await?;
        let workload = workload.with_context(|| {
            format!("there is no {} `{name}` in namespace `{namespace}`", resource.api.kind)
        })?;
        let releaser = if kind == Kind::Deployment { self.releaser_of(&workload).await? } else { None };
        let (kind, resource, workload) = releaser.unwrap_or((kind, resource, workload));

        self.scope.add(kind, Role::Workloads, resource, Some(workload.name_any()), None);
        self.scope.add_members(kind.pod_owner(), workload.data["spec"]["selector"].clone());
        for Reference { target, .. } in self.lenders_of(&workload)? {
            match self.discovery.resource(&target.group, &target.kind, None).await {
                // The controller says so too, and that is the verdict.
                Err(Error::NotServed { .. }) => {}
                resource => self.scope.add(kind, Role::Lenders, resource?, target.name, None),
            }
        }
        self.scope.uid = workload.metadata.uid;
        Ok(())
    }

    /// The Canary or Rollout that releases a Deployment's template. With no pods of its own, the
    /// Deployment is complete whatever becomes of that release.
    async fn releaser_of(
        &mut self,
        deployment: &DynamicObject,
    ) -> Result<Option<(Kind, Resource, DynamicObject)>> {
        let is_idle = deployment.data["spec"]["replicas"] == 0;
        let filter = Filter { namespace: deployment.namespace(), ..Filter::default() };
        for kind in [Kind::Canary].into_iter().chain(is_idle.then_some(Kind::Rollout)) {
            let listed = async {
                let resource = kind.resource(&mut self.discovery).await?;
                Ok((self.client.list(&resource, &filter).await?, resource))
            };
            let (candidates, resource) = match listed.await {
                Err(error @ Error::Forbidden(_)) if is_idle => {
                    self.teller.note(&format!("cannot tell whether a {} releases it: {error}", kind.id().1));
                    continue;
                }
                Err(Error::NotServed { .. } | Error::Forbidden(_)) => continue,
                listed => listed?,
            };
            for candidate in candidates {
                let lender = self.lenders_of(&candidate)?.into_iter().next().map(|lender| lender.target);
                if lender.is_some_and(|lender| {
                    lender.kind == "Deployment" && lender.name == deployment.metadata.name
                }) {
                    let name = candidate.name_any();
                    self.teller
                        .note(&format!("following {} `{name}`, which releases this Deployment", kind.id().1));
                    return Ok(Some((kind, resource, candidate)));
                }
            }
        }
        Ok(None)
    }

    fn lenders_of(&self, workload: &DynamicObject) -> Result<Vec<Reference>> {
        Ok(self.policy.progress_references(&manifest(workload).json, &[])?)
    }

    async fn many(&mut self, options: &Options) -> Result<()> {
        let mut refusals = Vec::new();
        for kind in options.kind.map_or(Kind::ALL.to_vec(), |kind| vec![kind]) {
            match self.listable(kind, options.selector.clone()).await {
                Ok(resource) => {
                    self.scope.add(kind, Role::Workloads, resource, None, options.selector.clone());
                    self.scope.add_members(kind.pod_owner(), Value::Null);
                }
                // Most clusters have only one of the two controllers.
                Err(Error::NotServed { .. }) if kind != Kind::Deployment && options.kind.is_none() => {}
                Err(error @ (Error::NotServed { .. } | Error::Forbidden(_))) => refusals.push((kind, error)),
                Err(error) => return Err(error.into()),
            }
        }
        for (kind, refusal) in refusals {
            if self.scope.sources.is_empty() {
                return Err(refusal.into());
            }
            self.teller.note(&format!("not watching {} objects: {refusal}", kind.id().1));
        }
        let watches =
            |kind| self.scope.sources.iter().any(|it| it.kind == kind && it.role == Role::Workloads);
        let (has_canaries, has_rollouts) = (watches(Kind::Canary), watches(Kind::Rollout));
        if (has_canaries || has_rollouts) && !(watches(Kind::Deployment) && options.selector.is_none()) {
            self.scope.add(Kind::Deployment, Role::Lenders, Resource::built_in::<Deployment>(), None, None);
        }
        if has_canaries {
            self.scope.add(Kind::Canary, Role::Lenders, Resource::built_in::<DaemonSet>(), None, None);
        }
        Ok(())
    }

    /// Tries the list for one object, to learn of a bad selector or a missing permission at once.
    async fn listable(&mut self, kind: Kind, label_selector: Option<String>) -> Result<Resource, Error> {
        let resource = kind.resource(&mut self.discovery).await?;
        let one = kube::api::ListParams { label_selector, limit: Some(1), ..Default::default() };
        let api = self.client.api(&resource, self.scope.namespace.as_deref());
        self.client.send(api.list_metadata(&one)).await?;
        Ok(resource)
    }
}
