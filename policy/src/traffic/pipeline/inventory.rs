//! The new manifests and the live objects, side by side.

use std::collections::BTreeMap;

use serde_json::Value;

use super::variant::WORKLOAD_LABEL;
use crate::model::{Kind, Namespace, Object};

pub(super) struct Inventory<'a> {
    pub manifests: &'a [Object<'a>],
    pub live: &'a [Object<'a>],
    live_by_name: BTreeMap<&'a str, Vec<Object<'a>>>,
    /// The Services, TrafficSplits and routes: as they are live, or else as the manifests have them.
    entrances: Vec<(Kind<'a>, Object<'a>)>,
}

impl<'a> Inventory<'a> {
    pub fn new(manifests: &'a [Object<'a>], live: &'a [Object<'a>]) -> Self {
        let mut live_by_name = BTreeMap::<_, Vec<_>>::new();
        for object in live {
            live_by_name.entry(object.name()).or_default().push(*object);
        }
        let mut inventory = Self { manifests, live, live_by_name, entrances: Vec::new() };
        let new = manifests.iter().filter(|manifest| inventory.live_version(**manifest).is_none());
        let users = live.iter().chain(new).filter(|object| is_entrance(**object) && !is_ours(**object));
        inventory.entrances = users.map(|object| (object.kind(), *object)).collect();
        inventory
    }

    pub fn find_live(&self, kind: Kind, namespace: Namespace, name: &str) -> Option<Object<'a>> {
        let namesakes = self.live_by_name.get(name)?.iter().copied();
        let candidates = namesakes.filter(|object| object.is_named(kind, namespace, name));
        candidates.min_by_key(|object| object.namespace().0 != namespace.0.or(Some("default")))
    }

    pub fn live_version(&self, manifest: Object) -> Option<Object<'a>> {
        self.find_live(manifest.kind(), manifest.namespace(), manifest.name())
    }

    /// The user's own Services, TrafficSplits or routes in a namespace, as they stand during a canary.
    pub fn in_effect(&self, kind: Kind<'a>, namespace: Namespace<'a>) -> impl Iterator<Item = Object<'a>> {
        let of_kind =
            self.entrances.iter().filter(move |(given, _)| *given == kind).map(|(_, object)| *object);
        of_kind.filter(move |object| object.namespace().may_be(namespace))
    }
}

/// Whether traffic comes in through this object, so that it must wait for its pods.
pub(super) fn is_entrance(object: Object) -> bool {
    let kind = object.kind();
    [Kind::SERVICE, Kind::INGRESS, Kind::VIRTUAL_SERVICE, Kind::TRAFFIC_SPLIT].contains(&kind)
        || crate::model::gateway::ROUTE_KINDS.contains(&kind)
}

/// Whether an earlier `deploy` made this object.
pub(super) fn is_ours(object: Object) -> bool {
    object.label(WORKLOAD_LABEL).exists()
}

/// An object as it can be applied: in its namespace, and without what the API server fills in.
pub(super) fn applicable(object: Object) -> Value {
    let mut value = object.root().to_value();
    if let Value::Object(fields) = &mut value {
        fields.remove("status");
    }
    if let Some(Value::Object(metadata)) = value.get_mut("metadata") {
        for key in ["creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"] {
            metadata.remove(key);
        }
        metadata.extend(object.namespace().0.map(|namespace| ("namespace".to_owned(), namespace.into())));
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        }
    }
    value
}

/// Sets the field at `path`, and makes a map of whatever is in the way.
pub(super) fn set(value: &mut Value, path: &[&str], new: impl Into<Value>) {
    let field = path.iter().fold(value, |map, key| {
        if !map.is_object() {
            *map = Value::Object(Default::default());
        }
        &mut map[*key]
    });
    *field = new.into();
}
