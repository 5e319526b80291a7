//! One Deployment of the manifests, with its live version and its Services.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::actions::Actions;
use super::inventory::{Inventory, applicable, set};
use crate::api::traffic::Outcome;
use crate::api::{InvalidInput, ObjectId};
use crate::collect::Collect;
use crate::model::{Document, Kind, Namespace, Node, Object, selector};
use crate::traffic::number::count;

pub(super) type Labels = BTreeMap<String, String>;

pub(super) struct Workload<'a> {
    pub manifest: Object<'a>,
    /// `None` on a first deployment.
    pub live: Option<Object<'a>>,
    pub namespace: Namespace<'a>,
    /// The Services that select the live pods.
    pub services: Vec<Object<'a>>,
    /// The Services that will only have pods after promotion.
    pub future_services: Vec<Object<'a>>,
    /// The pods that are live, or on a first deployment those that the manifest asks for.
    pub replicas: u32,
}

impl<'a> Workload<'a> {
    pub fn new(manifest: Object<'a>, inventory: &Inventory<'a>) -> Result<Self, InvalidInput> {
        for required in ["metadata.name", "spec.selector", "spec.template"] {
            if !manifest.at(required).exists() {
                return Err(InvalidInput::at(
                    manifest.at(required),
                    format!("a Deployment needs `{required}`"),
                ));
            }
        }
        let live = inventory.live_version(manifest);
        let namespace = inventory.namespace_of(manifest);
        let (mut services, mut future_services) = (Vec::new(), Vec::new());
        if let Some(live) = live {
            let (old, new) = (pod_labels(live), pod_labels(manifest));
            for service in inventory.services_near([&old, &new], namespace) {
                if selects(service, &old) {
                    services.push(service);
                } else if selects(service, &new) {
                    future_services.push(service);
                }
            }
        }
        let replicas = count(live.unwrap_or(manifest).at("spec.replicas"))?.unwrap_or(1);
        Ok(Self { manifest, live, namespace, services, future_services, replicas })
    }

    pub fn name(&self) -> &'a str {
        self.manifest.name()
    }

    /// The labels of the new version's pods: the manifest's, and those that the live selector demands.
    pub fn new_labels(&self) -> Result<Labels, InvalidInput> {
        let mut labels = pod_labels(self.manifest);
        let Some(live) = self.live else { return Ok(labels) };
        labels.extend(labels_in(live.at("spec.selector.matchLabels")));

        let field = self.manifest.at("spec.template.metadata.labels");
        let text = json!(labels).to_string();
        if !selector::selects(live.at("spec.selector"), Document::parse(&text)?.object().root()) {
            return Err(InvalidInput::at(
                field,
                "these labels do not satisfy the live selector, which cannot be changed",
            ));
        }
        match self.services.iter().chain(&self.future_services).find(|service| !selects(**service, &labels)) {
            Some(service) => Err(InvalidInput::at(
                field,
                format!(
                    "{service} would have no pods after promotion, as it selects {}",
                    service.at("spec.selector")
                ),
            )),
            None => Ok(labels),
        }
    }

    /// The manifest as it can replace the live Deployment.
    pub fn promoted(&self, actions: &mut Actions) -> Result<Value, InvalidInput> {
        let mut deployment = with_live_selector(self.manifest, self.live, actions);
        set(&mut deployment, &["spec", "template", "metadata", "labels"], json!(self.new_labels()?));
        Ok(deployment)
    }

    /// With no canary and no baseline.
    pub fn outcome(&self, stable_replicas: u32) -> Outcome {
        let object = ObjectId { namespace: self.namespace.0.map(str::to_owned), ..self.manifest.id() };
        Outcome { object, stable_replicas, canary_replicas: 0, baseline_replicas: 0, canary_percent: 0.0 }
    }
}

/// A manifest that goes where its live version is, and leaves that version's selector as it is.
pub(super) fn with_live_selector(manifest: Object, live: Option<Object>, actions: &mut Actions) -> Value {
    let mut value = applicable(manifest);
    let Some(live) = live else { return value };
    if let Some(namespace) = live.namespace().0 {
        set(&mut value, &["metadata", "namespace"], namespace);
    }
    let has_pods = manifest.kind().group == Kind::DEPLOYMENT.group;
    let selector = live.at("spec.selector");
    if (has_pods || manifest.is(Kind::SERVICE))
        && selector.exists()
        && selector.to_value() != manifest.at("spec.selector").to_value()
    {
        set(&mut value, &["spec", "selector"], selector.to_value());
        for (key, label) in selector.get("matchLabels").fields().filter(|_| has_pods) {
            set(&mut value, &["spec", "template", "metadata", "labels", key], label.to_value());
        }
        actions.note(format!("{manifest} keeps its live selector {selector}, not the one in the manifest"));
    }
    value
}

pub(super) fn pod_labels(deployment: Object) -> Labels {
    labels_in(deployment.at("spec.template.metadata.labels"))
}

/// A Service with no selector selects nothing.
pub(super) fn selects(service: Object, labels: &Labels) -> bool {
    let selector = service.at("spec.selector");
    selector.is_map()
        && !selector.is_empty()
        && selector.fields().all(|(key, value)| labels.get(key) == Some(&value.to_string()))
}

fn labels_in(map: Node) -> Labels {
    map.fields().map(|(key, value)| (key.to_owned(), value.to_string())).into_map()
}
