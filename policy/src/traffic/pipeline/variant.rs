//! The objects that a canary adds beside the user's own.

use serde_json::{Value, json};

use super::inventory::{Inventory, is_ours, set};
use super::workload::{Labels, Workload, selects};
use crate::api::InvalidInput;
use crate::collect::Collect;
use crate::model::{Kind, Object};

/// On everything that is added: the name of the Deployment that it serves.
pub(super) const WORKLOAD_LABEL: &str = "rollguard/workload";
const VARIANT_LABEL: &str = "rollguard/variant";

/// The limit on a Service's name and on a label's value.
const LONGEST_NAME: usize = 63;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variant {
    Canary,
    /// The stable version in pods as new and as few as the canary's, to compare it with.
    Baseline,
}

impl Variant {
    pub const ALL: [Self; 2] = [Self::Canary, Self::Baseline];

    pub fn word(self) -> &'static str {
        match self {
            Self::Canary => "canary",
            Self::Baseline => "baseline",
        }
    }

    /// The name of this variant of a Deployment or Service.
    pub fn of(self, name: &str) -> String {
        format!("{name}-{}", self.word())
    }
}

/// Makes the added objects of one workload.
pub(super) struct Maker<'w, 'a> {
    pub workload: &'w Workload<'a>,
    pub inventory: &'w Inventory<'a>,
}

impl Maker<'_, '_> {
    /// The selector has none of the user's labels, so no change to those can ever force it to change.
    pub fn deployment(
        &self,
        variant: Variant,
        source: Object,
        mut labels: Labels,
        replicas: u32,
    ) -> Result<Value, InvalidInput> {
        let selector = self.selector(variant);
        labels.extend(selector.clone());
        let mut spec = source.spec().to_value();
        set(&mut spec, &["replicas"], replicas);
        set(&mut spec, &["selector"], json!({"matchLabels": selector}));
        set(&mut spec, &["template", "metadata", "labels"], json!(labels));
        if let Value::Object(fields) = &mut spec {
            fields.remove("paused");
        }
        self.object(Kind::DEPLOYMENT, "v1", &variant.of(self.workload.name()), spec)
    }

    /// Keeps a variant's pods out of the user's Services by changing as few labels as possible.
    /// Returns the keys that changed.
    pub fn hide(&self, variant: Variant, labels: &mut Labels) -> Vec<String> {
        let mut changed = Vec::new();
        for service in &self.workload.services {
            let keys = service.at("spec.selector").fields();
            let naming = keys.min_by_key(|(_, value)| value.str() != Some(self.workload.name()));
            let Some((key, value)) = naming.filter(|_| selects(*service, labels)) else { continue };
            let hidden = Some(variant.of(self.workload.name())).filter(|name| value.str() != Some(name));
            labels.insert(key.to_owned(), hidden.unwrap_or_else(|| variant.word().to_owned()));
            changed.push(key.to_owned());
        }
        changed
    }

    pub fn variant_service(&self, variant: Variant, root: Object) -> Result<Value, InvalidInput> {
        self.service(&variant.of(root.name()), root, json!(self.selector(variant)))
    }

    /// An internal Service with the ports of `root`.
    pub fn service(&self, name: &str, root: Object, selector: Value) -> Result<Value, InvalidInput> {
        let ports = root.at("spec.ports").items().map(|port| {
            let fields = port.fields().filter(|(key, _)| *key != "nodePort");
            fields.map(|(key, value)| (key, value.to_value())).into_object()
        });
        let mut spec = json!({"selector": selector, "ports": ports.collect::<Value>()});
        if root.at("spec.clusterIP").str() == Some("None") {
            set(&mut spec, &["clusterIP"], "None");
        }
        self.object(Kind::SERVICE, "v1", name, spec)
    }

    /// A labelled object, unless its name is too long or belongs to something else.
    pub fn object(&self, kind: Kind, version: &str, name: &str, spec: Value) -> Result<Value, InvalidInput> {
        let Workload { manifest, namespace, .. } = *self.workload;
        let is_another =
            |live: Object| !is_ours(live) || live.label(WORKLOAD_LABEL).str() != Some(manifest.name());
        let taken = self.inventory.find_live(kind, namespace, name).is_some_and(is_another)
            || self
                .inventory
                .manifests_by_name
                .get(name)
                .iter()
                .any(|other| other.is_named(kind, namespace, name));
        let fault = match () {
            _ if name.len() > LONGEST_NAME => "is longer than 63 characters",
            _ if taken => {
                "is taken by an object that rollguard did not make for it: delete or rename that one"
            }
            _ => "",
        };
        if !fault.is_empty() {
            let message = format!("the canary needs a {} `{name}`, and that name {fault}", kind.name);
            return Err(InvalidInput::at(manifest.at("metadata.name"), message));
        }
        let api_version =
            if kind.group.is_empty() { version.to_owned() } else { format!("{}/{version}", kind.group) };
        let mut metadata = json!({"name": name, "labels": {WORKLOAD_LABEL: manifest.name()}});
        if let Some(namespace) = namespace.0 {
            set(&mut metadata, &["namespace"], namespace);
        }
        Ok(json!({"apiVersion": api_version, "kind": kind.name, "metadata": metadata, "spec": spec}))
    }

    fn selector(&self, variant: Variant) -> Labels {
        let labels = [(WORKLOAD_LABEL, self.workload.name()), (VARIANT_LABEL, variant.word())];
        labels.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).into_map()
    }
}

/// The live objects that earlier phases added for a workload.
pub(super) fn added_for<'a>(
    workload: &Workload<'a>,
    inventory: &Inventory<'a>,
) -> impl Iterator<Item = Object<'a>> {
    let added = inventory.added_by_workload.get(workload.name()).iter().copied();
    added.filter(|object| object.namespace().may_be(workload.namespace))
}
