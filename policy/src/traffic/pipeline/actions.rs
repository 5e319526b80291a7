//! Collects what a phase does, and puts it in a safe order.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::api::ObjectId;
use crate::api::traffic::{Action, Outcome, Procedure};
use crate::model::Object;

/// Pods come before the Services that select them and those before the routes that name them. They
/// go in the opposite order.
#[derive(Clone, Copy)]
pub(super) enum Turn {
    Support,
    Workloads,
    Wait,
    Services,
    Routes,
    RemoveRoutes,
    RemoveServices,
    RemoveWorkloads,
}

#[derive(Default)]
pub(super) struct Actions {
    turns: [Vec<Action>; Turn::RemoveWorkloads as usize + 1],
    /// The kind, namespace and name of each object that is applied.
    applied: BTreeSet<(String, Option<String>, String)>,
    notes: Vec<String>,
}

impl Actions {
    pub fn apply(&mut self, turn: Turn, manifest: &Value, reason: impl Into<String>) {
        let object = id_of(manifest);
        self.applied.insert((object.kind.clone(), object.namespace.clone(), object.name.clone()));
        self.push(turn, "apply", object, Some(manifest.to_string()), reason.into());
    }

    /// Applies a Deployment and waits for its pods.
    pub fn roll_out(&mut self, deployment: &Value, reason: impl Into<String>) {
        self.apply(Turn::Workloads, deployment, reason);
        self.wait(id_of(deployment), "until its pods are available".into());
    }

    pub fn wait(&mut self, deployment: ObjectId, reason: String) {
        self.push(Turn::Wait, "wait", deployment, None, reason);
    }

    pub fn delete(&mut self, turn: Turn, object: Object) {
        self.push(turn, "delete", object.id(), None, "no longer needed".into());
    }

    pub fn applies(&self, object: Object) -> bool {
        let ObjectId { kind, namespace, name, .. } = object.id();
        [namespace, None]
            .into_iter()
            .any(|namespace| self.applied.contains(&(kind.clone(), namespace, name.clone())))
    }

    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    pub fn into_procedure(self, outcomes: Vec<Outcome>) -> Procedure {
        Procedure { actions: self.turns.into_iter().flatten().collect(), outcomes, notes: self.notes }
    }

    fn push(&mut self, turn: Turn, verb: &str, object: ObjectId, manifest: Option<String>, reason: String) {
        self.turns[turn as usize].push(Action { verb: verb.to_owned(), object, manifest, reason });
    }
}

fn id_of(manifest: &Value) -> ObjectId {
    let text = |pointer| manifest.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    ObjectId {
        api_version: text("/apiVersion").unwrap_or_default(),
        kind: text("/kind").unwrap_or_default(),
        namespace: text("/metadata/namespace"),
        name: text("/metadata/name").unwrap_or_default(),
    }
}
