//! The latest version of each object, filed under its workload.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use kube::api::{DynamicObject, ResourceExt};
use rollguard_runtime::progress::{Condensed, Observation};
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

/// A workload, a ReplicaSet or a Pod, cut down to what the verdict reads.
pub struct Item {
    pub key: Key,
    pub workload: Option<Key>,
    pub json: String,
    /// The resource version, which orders two copies of one object.
    pub version: Option<u64>,
}

impl Item {
    /// `None` for an object that plays no part in a release.
    pub fn new(policy: &Policy, object: &str) -> Result<Option<Self>, Error> {
        Ok(policy.condense(object)?.map(|Condensed { object, workload, json }| {
            let item = Self { key: object.into(), workload: workload.map(Key::from), json, version: None };
            let version = item.field("/metadata/resourceVersion").as_str().and_then(|text| text.parse().ok());
            Self { version, ..item }
        }))
    }

    pub fn is_workload(&self) -> bool {
        self.workload.as_ref() == Some(&self.key)
    }

    /// The value at a JSON Pointer; null if there is none.
    pub fn field(&self, pointer: &str) -> Value {
        let mut object: Value = serde_json::from_str(&self.json).unwrap_or_default();
        object.pointer_mut(pointer).map(Value::take).unwrap_or_default()
    }

    fn shelf(&self) -> Shelf {
        self.workload.clone().map_or_else(|| Shelf::Unclaimed(self.key.namespace.clone()), Shelf::Of)
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Shelf {
    Of(Key),
    /// What names no workload, in a namespace. Every workload there is shown it.
    Unclaimed(Option<String>),
}

#[derive(Default)]
pub struct Inventory {
    items: HashMap<Key, Item>,
    shelves: HashMap<Shelf, BTreeSet<Key>>,
}

impl Inventory {
    pub fn get(&self, key: &Key) -> Option<&Item> {
        self.items.get(key)
    }

    pub fn insert(&mut self, item: Item) {
        self.remove(&item.key);
        if !item.is_workload() {
            self.shelves.entry(item.shelf()).or_default().insert(item.key.clone());
        }
        self.items.insert(item.key.clone(), item);
    }

    pub fn remove(&mut self, key: &Key) -> Option<Item> {
        let item = self.items.remove(key)?;
        let shelf = item.shelf();
        if self.shelves.get_mut(&shelf).is_some_and(|keys| keys.remove(key) && keys.is_empty()) {
            self.shelves.remove(&shelf);
        }
        Some(item)
    }

    /// The ReplicaSets and Pods that may be a workload's.
    pub fn related(&self, workload: &Key) -> impl Iterator<Item = &Item> {
        let shelves = [Shelf::Of(workload.clone()), Shelf::Unclaimed(workload.namespace.clone())];
        let keys = shelves.into_iter().filter_map(|shelf| self.shelves.get(&shelf)).flatten();
        keys.filter_map(|key| self.items.get(key))
    }

    /// `None` if the workload itself is not here.
    pub fn observe(&self, workload: &Key, time: Timestamp) -> Option<Observation> {
        Some(Observation {
            time: time.to_string(),
            workload: self.get(workload)?.json.clone(),
            related: self.related(workload).map(|item| item.json.clone()).collect(),
        })
    }
}
