//! What an admission request asks the API server to store.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use rollguard::ObjectId;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::input::Manifest;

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
pub struct Resource {
    pub group: String,
    /// The plural, such as `rollouts`.
    pub resource: String,
}

pub struct Write {
    pub change: Change,
    /// False for a write that the cluster needs whatever state the object is in.
    pub may_be_denied: bool,
    pub is_dry_run: bool,
}

pub enum Change {
    /// Nothing that a rule could judge, such as a delete.
    Nothing,
    Object {
        new: Arc<Manifest>,
        old: Option<Arc<Manifest>>,
    },
    /// The request holds a Scale, which has the name and namespace of the workload.
    Scale {
        of: Resource,
        id: ObjectId,
        replicas: i64,
    },
}

impl AdmissionRequest<'_> {
    pub fn into_write(self) -> Result<Write> {
        let is_dry_run = self.dry_run == Some(true);
        let exempt = |change| Write { change, may_be_denied: false, is_dry_run };
        let subresource = self.sub_resource.as_deref().unwrap_or_default();
        if matches!(self.operation.as_deref(), Some("DELETE" | "CONNECT"))
            || !matches!(subresource, "" | "status" | "scale")
        {
            return Ok(exempt(Change::Nothing));
        }

        let namespace = self.namespace.as_deref().filter(|namespace| !namespace.is_empty());
        let object = self.object.context("the request has no `object`")?;
        let (new, is_being_deleted) = read(object, namespace).context("`object`")?;
        if subresource == "scale" {
            let of = self.resource.context("the request has no `resource`")?;
            let scale: Value = serde_json::from_str(&new.json)?;
            // A Scale leaves out a count of zero.
            let replicas = scale["spec"]["replicas"].as_i64().unwrap_or(0);
            return Ok(exempt(Change::Scale { of, id: new.id, replicas }));
        }
        let old = self.old_object.map(|old| read(old, namespace)).transpose().context("`oldObject`")?;
        Ok(Write {
            change: Change::Object { new: Arc::new(new), old: old.map(|(old, _)| Arc::new(old)) },
            // Taking off a finalizer is an update, and part of a delete.
            may_be_denied: subresource.is_empty() && !is_being_deleted,
            is_dry_run,
        })
    }
}

impl Change {
    pub fn subject(&self) -> Option<&ObjectId> {
        match self {
            Self::Nothing => None,
            Self::Object { new, .. } => Some(&new.id),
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
    let mut id = ObjectId {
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
