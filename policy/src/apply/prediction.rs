//! The object that an apply would leave behind.

use serde_json::Value;

use super::client_side::LAST_APPLIED;
use super::field_set::FieldSet;
use super::json::Edit;
use super::managers::{Managers, Method};
use super::{carry_over, client_side, server_side, stored};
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
}

impl Prediction {
    pub fn new(manifest: Object, live: Object, kind: &KindSchema, manager: Option<&str>) -> Self {
        let schema = kind.root();
        let strip = |mut value: Value| {
            for pointer in BOOKKEEPING.iter().chain(kind.has_status.then_some(&"/status")) {
                value.remove(pointer);
            }
            value
        };
        let (mut sent, mut old) = (strip(manifest.root().to_value()), strip(live.root().to_value()));
        let mut kept = FieldSet::of(&sent, schema);
        let managers = Managers::of(manifest, live, manager, &kept);
        if matches!(managers.method, Method::ClientSide | Method::Replace) {
            // The annotation only repeats the manifest.
            for object in [&mut sent, &mut old] {
                object.remove(&format!("/metadata/annotations/{}", escape_key(LAST_APPLIED)));
            }
        }

        let merged = match managers.method {
            Method::Replace => sent.clone(),
            Method::ClientSide => {
                // kubectl always sends annotations, its own among them, so they are never dropped whole.
                let mut sent = sent.clone();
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
            carry_over::complete(name, &old, &mut new);
        }
        Self { manifest: sent, old, merged, new, managers }
    }
}
