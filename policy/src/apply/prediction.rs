//! The object that an apply would leave behind.

use serde_json::Value;

use super::client_side::LAST_APPLIED;
use super::delivery::Delivery;
use super::field_set::FieldSet;
use super::json::Edit;
use super::managers::{Managers, Method};
use super::marks::{self, Mark};
use super::{Sender, carry_over, client_side, server_side, stored};
use crate::model::deployer::Tool;
use crate::model::{Object, escape_key};
use crate::schema::KindSchema;

/// What identifies an object, and what the server keeps about it whatever a manifest says.
const BOOKKEEPING: &[&str] = &[
    "/apiVersion",
    "/kind",
    "/metadata/creationTimestamp",
    "/metadata/deletionGracePeriodSeconds",
    "/metadata/deletionTimestamp",
    "/metadata/generation",
    "/metadata/managedFields",
    "/metadata/namespace",
    "/metadata/resourceVersion",
    "/metadata/selfLink",
    "/metadata/uid",
];

/// A replacement removes these, and the workload's controller at once writes them again.
const REVISIONS: &[&str] = &[
    "/metadata/annotations/deployment.kubernetes.io~1revision",
    "/metadata/annotations/rollout.argoproj.io~1revision",
];

/// One object at each stage of an apply, without its bookkeeping and status.
pub(crate) struct Prediction {
    pub manifest: Value,
    /// The live object, defaulted as it is whenever the server reads it.
    pub old: Value,
    /// The two merged, before defaults.
    pub merged: Value,
    /// What would be stored, if it passed validation.
    pub new: Value,
    pub managers: Managers,
    /// The tool that sends it, where anything tells.
    pub tool: Option<Tool>,
    pub delivery: Delivery,
    /// What the tool adds to `manifest`.
    pub marks: Vec<Mark>,
}

impl Prediction {
    pub fn new<'a>(manifest: Object<'a>, live: Object<'a>, kind: &KindSchema, sender: Sender<'a>) -> Self {
        let schema = kind.root();
        let strip = |mut value: Value| {
            for pointer in BOOKKEEPING.iter().chain(kind.has_status.then_some(&"/status")) {
                value.remove(pointer);
            }
            value
        };
        let (mut sent, mut old) = (strip(manifest.root().to_value()), strip(live.root().to_value()));
        let mut kept = FieldSet::of(&sent, schema);
        let mut managers = Managers::of(manifest, live, sender.manager, &kept);

        // Anyone may have run kubectl once, so that says nothing of the next deploy.
        let last_sender = marks::last_sender(live, &managers);
        let tool = sender.tool().or(last_sender.filter(|tool| *tool != Tool::Kubectl));
        let delivery = Delivery::of(manifest, live, tool, sender.deployer);
        let mut marks = Vec::new();
        if managers.method != Method::Replace {
            marks.extend(sender.deployer.into_iter().flat_map(marks::common_to));
            marks.extend(
                last_sender.or(tool).into_iter().flat_map(|tool| marks::added_by(tool, manifest, live)),
            );
        }
        if delivery == Delivery::Replaced {
            managers.let_argo_cd_replace();
        }

        if matches!(managers.method, Method::ClientSide | Method::Replace) {
            // The annotation only repeats the manifest.
            for object in [&mut sent, &mut old] {
                object.remove(&format!("/metadata/annotations/{}", escape_key(LAST_APPLIED)));
            }
        }

        let written = sent.clone();
        if !marks.is_empty() {
            marks.iter().for_each(|mark| mark.add_to(&mut sent));
            kept = FieldSet::of(&sent, schema);
        }
        if delivery == Delivery::Replaced {
            REVISIONS.iter().for_each(|pointer| sent.fill(pointer, old.at(pointer).clone()));
        }

        let merged = match managers.method {
            Method::Replace => sent,
            Method::ClientSide => {
                // kubectl always sends annotations, its own among them, so they are never dropped whole.
                sent.fill("/metadata/annotations", serde_json::Map::new());
                client_side::merge(&old, &strip(managers.last_applied.clone()), &sent, schema)
            }
            Method::ServerSide | Method::Unknown => {
                let mut merged = server_side::merge(&old, &sent, schema);
                if let Some(previous) = &managers.previous {
                    managers.others.iter().for_each(|other| kept.extend(&other.fields));
                    server_side::prune(&mut merged, schema, previous, &kept);
                }
                merged
            }
        };

        let mut new = merged.clone();
        for object in [&mut old, &mut new] {
            stored::normalise(object, schema);
            if kind.has_status {
                object.remove("/status");
            }
        }
        if let Some(name) = schema.native_struct() {
            // A manifest that stands in for the live object lacks what the server filled in when it was made.
            carry_over::complete(name, &old.clone(), &mut old);
            carry_over::complete(name, &old, &mut new);
        }
        Self { manifest: written, old, merged, new, managers, tool, delivery, marks }
    }
}
