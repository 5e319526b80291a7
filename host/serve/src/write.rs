//! What an admission request asks the API server to store.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use rollguard_engine::admission::Write;
use rollguard_engine::resolver::{Identity, identity};
use rollguard_manifests::{Manifest, ObjectRef};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

/// The `request` of an AdmissionReview. Its objects stay as text, for the policy to parse.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an admission request")]
pub struct AdmissionRequest<'a> {
    pub uid: Option<String>,
    operation: Option<String>,
    resource: Option<Resource>,
    sub_resource: Option<String>,
    namespace: Option<String>,
    dry_run: Option<bool>,
    #[serde(borrow)]
    object: Option<&'a RawValue>,
    #[serde(borrow)]
    old_object: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    group: String,
    /// The plural, such as `rollouts`.
    resource: String,
}

pub struct Asked {
    pub change: Change,
    /// False for a write that the cluster needs even when the policy gives no answer.
    pub may_fail_closed: bool,
    pub is_dry_run: bool,
}

pub enum Change {
    /// There is no object to judge, as in a delete, so it need not wait for a worker.
    Nothing,
    Object(Write),
    /// The request holds a Scale, which has the name and namespace of the workload.
    Scale {
        id: ObjectRef,
        workload: Identity,
        replicas: i64,
    },
}

impl AdmissionRequest<'_> {
    pub fn read(self) -> Result<Asked> {
        let is_dry_run = self.dry_run == Some(true);
        let needed = |change| Asked { change, may_fail_closed: false, is_dry_run };
        let (operation, subresource) =
            (self.operation.unwrap_or_default(), self.sub_resource.unwrap_or_default());
        if matches!(operation.as_str(), "DELETE" | "CONNECT")
            || !matches!(subresource.as_str(), "" | "status" | "scale")
        {
            return Ok(needed(Change::Nothing));
        }

        let namespace = self.namespace.as_deref().filter(|namespace| !namespace.is_empty());
        let object = self.object.context("the request has no `object`")?;
        let (new, is_being_deleted) = read(object, namespace).context("`object`")?;
        if subresource == "scale" {
            let workload = self.resource.context("the request has no `resource`")?.object_named(&new.id);
            let scale: Value = serde_json::from_str(&new.json)?;
            // A Scale leaves out a count of zero.
            let replicas = scale["spec"]["replicas"].as_i64().unwrap_or(0);
            return Ok(needed(Change::Scale { id: new.id, workload, replicas }));
        }
        let old = self.old_object.map(|old| read(old, namespace)).transpose().context("`oldObject`")?;
        let may_fail_closed = subresource.is_empty() && !is_being_deleted;
        let write =
            Write { operation, subresource, new: Arc::new(new), old: old.map(|(old, _)| Arc::new(old)) };
        Ok(Asked { change: Change::Object(write), may_fail_closed, is_dry_run })
    }
}

impl Resource {
    /// The request names the workload's resource and not its kind.
    fn object_named(&self, scale: &ObjectRef) -> Identity {
        let kind = self.resource.strip_suffix('s').unwrap_or_default().to_owned();
        identity(&ObjectRef { api_version: format!("{}/v1", self.group), kind, ..scale.clone() })
    }
}

impl Change {
    pub fn subject(&self) -> Option<&ObjectRef> {
        match self {
            Self::Nothing => None,
            Self::Object(write) => Some(&write.new.id),
            Self::Scale { id, .. } => Some(id),
        }
    }
}

/// An object that a caller sent.
pub fn manifest(object: &RawValue) -> Result<Manifest> {
    Ok(read(object, None)?.0)
}

/// The object, placed in `namespace` if it names none, and whether it is being deleted.
fn read(object: &RawValue, namespace: Option<&str>) -> Result<(Manifest, bool)> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Head {
        api_version: String,
        kind: String,
        metadata: Option<Metadata>,
    }
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "camelCase", expecting = "a map")]
    struct Metadata {
        name: Option<String>,
        namespace: Option<String>,
        deletion_timestamp: Option<IgnoredAny>,
    }

    anyhow::ensure!(object.get().starts_with('{'), "not a Kubernetes object: it is not a map");
    let Head { api_version, kind, metadata } =
        serde_json::from_str(object.get()).map_err(|error| anyhow!("not a Kubernetes object: {error}"))?;
    let metadata = metadata.unwrap_or_default();
    let mut id = ObjectRef {
        api_version,
        kind,
        namespace: metadata.namespace.filter(|namespace| !namespace.is_empty()),
        name: metadata.name.unwrap_or_default(),
    };
    let json = match namespace {
        // For a Namespace, the request gives its own name there.
        Some(namespace) if id.namespace.is_none() && id.kind != "Namespace" => {
            id.namespace = Some(namespace.to_owned());
            with_field(object.get(), ["metadata", "namespace"], namespace.into())?
        }
        _ => object.get().to_owned(),
    };
    Ok((Manifest::new(id, json), metadata.deletion_timestamp.is_some()))
}

/// `object` with one field of one of its sections set.
pub fn with_field(object: &str, [section, key]: [&str; 2], value: Value) -> Result<String> {
    let mut object: serde_json::Map<String, Value> = serde_json::from_str(object)?;
    let fields = object.entry(section).or_insert(Value::Null);
    anyhow::ensure!(fields.is_object() || fields.is_null(), "`{section}` is not a map");
    fields[key] = value;
    Ok(Value::Object(object).to_string())
}
