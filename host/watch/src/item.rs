//! One object, cut down to what the verdict reads.

use kube::api::{DynamicObject, ResourceExt};
use rollguard_runtime::progress::Condensed;
use rollguard_runtime::validate::Reference;
use rollguard_runtime::{Error, ObjectId, Policy};
use serde_json::Value;

/// Names an object. The kinds that take part in a release differ by name alone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub namespace: Option<String>,
    pub name: String,
    pub kind: String,
}

impl From<ObjectId> for Key {
    fn from(ObjectId { namespace, name, kind, .. }: ObjectId) -> Self {
        Self { namespace, name, kind }
    }
}

impl Key {
    pub fn of(object: &DynamicObject) -> Self {
        let kind = object.types.as_ref().map(|types| types.kind.clone()).unwrap_or_default();
        Self { namespace: object.namespace(), name: object.name_any(), kind }
    }
}

/// A workload, a lender, a ReplicaSet or a Pod.
pub struct Item {
    pub key: Key,
    pub workload: Option<Key>,
    pub json: String,
    /// The other workloads that its verdict reads.
    pub lenders: Vec<Lender>,
    /// The same for Pods that count the same.
    pub likeness: Option<String>,
    /// The resource version, which orders two copies of one object.
    pub version: Option<u64>,
}

pub struct Lender {
    pub key: Key,
    /// Whether its pods are those of the release.
    pub is_part: bool,
}

impl Item {
    /// `None` for an object that plays no part in a release.
    pub fn new(policy: &Policy, object: &str) -> Result<Option<Self>, Error> {
        let Some(Condensed { object, workload, json }) = policy.condense(object)? else {
            return Ok(None);
        };
        let (key, workload) = (Key::from(object), workload.map(Key::from));
        let lender = |Reference { target, follow, .. }| {
            Some(Lender {
                key: Key { namespace: target.namespace, name: target.name?, kind: target.kind },
                is_part: follow,
            })
        };
        let lenders = match workload.as_ref() == Some(&key) {
            true => policy.progress_references(&json, &[])?.into_iter().filter_map(lender).collect(),
            false => Vec::new(),
        };
        let fields: Value = serde_json::from_str(&json).unwrap_or_default();
        let version = fields["metadata"]["resourceVersion"].as_str().and_then(|text| text.parse().ok());
        let likeness = fields["likeness"].as_str().map(str::to_owned);
        Ok(Some(Self { key, workload, json, lenders, likeness, version }))
    }

    pub fn is_workload(&self) -> bool {
        self.workload.as_ref() == Some(&self.key)
    }

    /// The value at a JSON Pointer; null if there is none.
    pub fn field(&self, pointer: &str) -> Value {
        let mut object: Value = serde_json::from_str(&self.json).unwrap_or_default();
        object.pointer_mut(pointer).map(Value::take).unwrap_or_default()
    }

    /// `None` for what is found only by its name.
    pub fn shelf(&self) -> Option<Shelf> {
        match &self.workload {
            Some(workload) => (*workload != self.key).then(|| Shelf::Of(workload.clone())),
            None => ["Pod", "ReplicaSet"]
                .contains(&&*self.key.kind)
                .then(|| Shelf::Unclaimed(self.key.namespace.clone())),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub enum Shelf {
    Of(Key),
    /// What names no workload, in a namespace. Every workload there is shown it.
    Unclaimed(Option<String>),
}
