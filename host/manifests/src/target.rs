//! Objects that are applied together.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::{Manifest, ObjectRef};

/// Built-in and common kinds that have no namespace, beside those whose name starts with `Cluster`.
const CLUSTER_SCOPED: [&str; 13] = [
    "APIService",
    "CSIDriver",
    "CustomResourceDefinition",
    "GatewayClass",
    "IngressClass",
    "Mesh",
    "MutatingWebhookConfiguration",
    "Namespace",
    "PersistentVolume",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
    "ValidatingWebhookConfiguration",
];

/// All that one deployer applies, or the output of a chart or kustomization that nothing deploys.
#[derive(Debug, Default)]
pub struct Target {
    /// The Application, HelmRelease or Flux Kustomization.
    pub by: Option<Arc<Manifest>>,
    /// What tells it from the others, and is the same in every revision.
    pub(crate) name: String,
    /// Empty for the cluster that the first deployer runs in.
    pub cluster: String,
    /// The namespace of its objects that name none.
    pub(crate) namespace: Option<String>,
    /// Where it counts as being, for what is near it: just under its deployer.
    pub(crate) scope: PathBuf,
    /// The top folder of the repository.
    pub(crate) root: PathBuf,
    /// The folder of the first deployer that leads to it. Two clusters may have identical deployers.
    pub(crate) start: PathBuf,
}

/// How an object came to be in a target.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub target: Arc<Target>,
    /// The object as it is in its file.
    pub written: Arc<Manifest>,
    pub renames: Arc<[Rename]>,
}

/// An object whose name kustomize changed.
#[derive(Clone, Debug, Serialize)]
pub struct Rename {
    pub kind: String,
    pub from: String,
    pub to: String,
}

impl Target {
    /// `written` as this target applies it, after `edit`.
    pub(crate) fn place(
        self: &Arc<Self>,
        written: &Arc<Manifest>,
        renames: &Arc<[Rename]>,
        edit: Option<&dyn Fn(&mut Value)>,
    ) -> Arc<Manifest> {
        let ObjectRef { kind, namespace, .. } = &written.id;
        let lacks_namespace =
            namespace.is_none() && !kind.starts_with("Cluster") && !CLUSTER_SCOPED.contains(&kind.as_str());
        let filled_in = self.namespace.as_ref().filter(|_| lacks_namespace);
        let (mut id, mut json) = (written.id.clone(), written.json.clone());
        if (filled_in.is_some() || edit.is_some())
            && let Ok(mut object) = serde_json::from_str::<Value>(&json)
            && object["metadata"].is_object()
        {
            if let Some(namespace) = filled_in {
                object["metadata"]["namespace"] = namespace.as_str().into();
                id.namespace = Some(namespace.clone());
            }
            edit.inspect(|edit| edit(&mut object));
            id.name = object["metadata"]["name"].as_str().unwrap_or_default().to_owned();
            json = object.to_string();
        }
        let placement =
            Placement { target: self.clone(), written: written.clone(), renames: renames.clone() };
        Arc::new(Manifest { id, json, source: written.source.clone(), placement: Some(Box::new(placement)) })
    }
}
