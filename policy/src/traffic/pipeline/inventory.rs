//! The new manifests and the live objects, side by side.

use std::collections::BTreeMap;

use serde_json::Value;

use super::legs;
use super::variant::WORKLOAD_LABEL;
use super::workload::Labels;
use crate::apply::LAST_APPLIED;
use crate::collect::Collect;
use crate::model::{Kind, Namespace, Object};

/// The user's own Services, TrafficSplits and routes are here as they stand during a canary: as
/// they are live, or else as the manifests have them.
#[derive(Default)]
pub(super) struct Inventory<'a> {
    pub manifests: &'a [Object<'a>],
    pub manifests_by_name: Shelves<'a>,
    live_by_name: Shelves<'a>,
    /// What earlier phases added.
    pub added_by_workload: Shelves<'a>,
    /// Under the rarest value of each selector.
    services_by_label: Shelves<'a>,
    pub splits_by_service: Shelves<'a>,
    /// Any that is live, to show a version that the cluster serves.
    pub some_split: Option<Object<'a>>,
    pub routes: Vec<Object<'a>>,
    pub routes_by_backend: Shelves<'a>,
}

/// Objects filed under names, so that no Deployment needs a scan of them all.
#[derive(Default)]
pub(super) struct Shelves<'a>(BTreeMap<&'a str, Vec<Object<'a>>>);

impl<'a> Shelves<'a> {
    pub fn add(&mut self, name: &'a str, object: Object<'a>) {
        let shelf = self.0.entry(name).or_default();
        if !shelf.last().is_some_and(|last| last.root().is(object.root())) {
            shelf.push(object);
        }
    }

    pub fn get(&self, name: &str) -> &[Object<'a>] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether this very object is under its own name.
    pub fn holds(&self, object: Object) -> bool {
        self.get(object.name()).iter().any(|held| held.root().is(object.root()))
    }
}

impl<'a> Inventory<'a> {
    pub fn new(manifests: &'a [Object<'a>], live: &'a [Object<'a>]) -> Self {
        let mut inventory = Self { manifests, ..Self::default() };
        for &object in manifests {
            inventory.manifests_by_name.add(object.name(), object);
        }
        for &object in live {
            inventory.live_by_name.add(object.name(), object);
            if let Some(workload) = object.label(WORKLOAD_LABEL).str() {
                inventory.added_by_workload.add(workload, object);
            }
        }
        let new = manifests.iter().filter(|manifest| inventory.live_version(**manifest).is_none());
        let users: Vec<_> = live.iter().chain(new).copied().filter(|object| !is_ours(*object)).collect();
        let of_kind = |kind| users.iter().copied().filter(move |object| object.is(kind));

        inventory.file_services(of_kind(Kind::SERVICE).collect());
        for split in of_kind(Kind::TRAFFIC_SPLIT) {
            inventory.splits_by_service.add(split.at("spec.service").str().unwrap_or_default(), split);
        }
        inventory.some_split = live.iter().copied().find(|object| object.is(Kind::TRAFFIC_SPLIT));
        for route in [Kind::HTTP_ROUTE, Kind::GRPC_ROUTE, Kind::VIRTUAL_SERVICE].into_iter().flat_map(of_kind)
        {
            inventory.routes.push(route);
            for leg in legs::lists(route).into_iter().flat_map(|(_, legs)| legs) {
                inventory.routes_by_backend.add(leg.service.unwrap_or_default(), route);
            }
        }
        inventory
    }

    fn file_services(&mut self, services: Vec<Object<'a>>) {
        let values = |service: Object<'a>| {
            service.at("spec.selector").fields().map(|(_, value)| value.str().unwrap_or_default())
        };
        let mut by_every_value = Shelves::default();
        for &service in &services {
            values(service).for_each(|value| by_every_value.add(value, service));
        }
        for service in services {
            if let Some(rarest) = values(service).min_by_key(|value| by_every_value.get(value).len()) {
                self.services_by_label.add(rarest, service);
            }
        }
    }

    pub fn find_live(&self, kind: Kind, namespace: Namespace, name: &str) -> Option<Object<'a>> {
        let namesakes = self.live_by_name.get(name).iter().copied();
        let candidates = namesakes.filter(|object| object.is_named(kind, namespace, name));
        candidates.min_by_key(|object| object.namespace().0 != namespace.0.or(Some("default")))
    }

    pub fn live_version(&self, manifest: Object) -> Option<Object<'a>> {
        self.find_live(manifest.kind(), manifest.namespace(), manifest.name())
    }

    /// The namespace that a manifest names, or else that of its live version.
    pub fn namespace_of(&self, manifest: Object<'a>) -> Namespace<'a> {
        Namespace(manifest.namespace().0.or_else(|| self.live_version(manifest)?.namespace().0))
    }

    /// Every Service that selects one of these sets of labels, among others. Live ones come first.
    pub fn services_near(
        &self,
        labels: [&Labels; 2],
        namespace: Namespace,
    ) -> impl Iterator<Item = Object<'a>> {
        let values = labels.into_iter().flat_map(Labels::values).map(String::as_str).chain([""]);
        let near = values.flat_map(|value| self.services_by_label.get(value));
        let near = near.filter(|service| service.namespace().may_be(namespace));
        let in_order = near.map(|service| ((!self.live_by_name.holds(*service), service.number()), *service));
        in_order.into_map().into_values()
    }
}

/// Whether traffic comes in through this object, so that it must wait for its pods.
pub(super) fn is_entrance(object: Object) -> bool {
    let kind = object.kind();
    [Kind::SERVICE, Kind::INGRESS, Kind::VIRTUAL_SERVICE, Kind::TRAFFIC_SPLIT].contains(&kind)
        || crate::routers::gateway::ROUTE_KINDS.contains(&kind)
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
            annotations.remove(LAST_APPLIED);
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
