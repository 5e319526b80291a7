//! Who has written to an object, and which of them is about to apply.

use serde_json::Value;

use super::client_side::LAST_APPLIED;
use super::field_set::FieldSet;
use crate::model::deployer::Tool;
use crate::model::{Node, Object};

/// One entry of `managedFields`.
pub(crate) struct Manager {
    pub name: String,
    pub fields: FieldSet,
    /// `None` for a manager that only updates, or that writes to a subresource.
    applies: Option<Method>,
}

/// How a manifest reaches the server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    ServerSide,
    /// As a patch worked out from the last-applied annotation.
    ClientSide,
    /// As a whole object, like the one that an admission webhook is shown.
    Replace,
    /// Nothing shows how. The manifest is laid over the object and nothing is removed.
    Unknown,
}

/// The manager that applies, and all the others.
pub(crate) struct Managers {
    pub method: Method,
    pub name: Option<String>,
    /// What its last server-side apply held.
    pub previous: Option<FieldSet>,
    pub others: Vec<Manager>,
    /// Every manager that has applied the object, by either method.
    pub appliers: Vec<String>,
    /// The manifest of the last client-side apply, or `null`.
    pub last_applied: Value,
}

impl Managers {
    /// Finds the manager called `wanted`, or else the applier that has most of the fields `sent`.
    pub fn of(manifest: Object, live: Object, wanted: Option<&str>, sent: &FieldSet) -> Self {
        let annotation = live.annotation(LAST_APPLIED).str();
        let last_applied =
            annotation.and_then(|json| serde_json::from_str(json).ok()).filter(Value::is_object);
        let entries = live.at("metadata.managedFields").items();
        let mut others: Vec<_> = entries.map(|entry| Manager::parse(entry, last_applied.is_some())).collect();

        let appliers = || others.iter().enumerate().filter(|(_, manager)| manager.applies.is_some());
        let chosen = appliers()
            .filter(|(_, manager)| wanted.is_none_or(|name| manager.name == name))
            .max_by_key(|(_, manager)| {
                (manager.fields.overlap(sent), manager.applies == Some(Method::ServerSide))
            })
            .map(|(index, _)| index);
        let mut appliers: Vec<_> = appliers().map(|(_, manager)| manager.name.clone()).collect();
        appliers.sort_unstable();
        appliers.dedup();

        let is_recorded = !others.is_empty();
        // Helm 3 only updates, and Helm 4 goes on so with a release that Helm 3 installed.
        let is_client_side_helm = wanted.and_then(Tool::of_manager).is_some_and(Tool::runs_helm)
            && others.iter().any(|other| wanted == Some(&other.name));
        let chosen = chosen.map(|index| others.remove(index));
        let method = match chosen.as_ref().and_then(|manager| manager.applies) {
            _ if is_whole_object(manifest) => Method::Replace,
            Some(method) => method,
            None if is_client_side_helm => Method::Unknown,
            None if wanted.is_some() && is_recorded => Method::ServerSide,
            None if last_applied.is_some() => Method::ClientSide,
            None => Method::Unknown,
        };
        let (name, previous) = chosen.map(|manager| (manager.name, manager.fields)).unzip();
        let name = name.or(wanted.map(str::to_owned));
        Self { method, name, previous, others, appliers, last_applied: last_applied.unwrap_or_default() }
    }

    /// Makes Argo CD send the whole object. It has only updated it, so it was taken for another manager.
    pub(super) fn let_argo_cd_replace(&mut self) {
        self.method = Method::Replace;
        let own = self.others.iter().position(|other| Tool::of_manager(&other.name) == Some(Tool::ArgoCd));
        if let Some(Manager { name, fields, .. }) = own.map(|index| self.others.remove(index)) {
            (self.name, self.previous) = (Some(name), Some(fields));
        }
    }

    /// Whether the live object came with its `managedFields`.
    pub fn is_recorded(&self) -> bool {
        self.previous.is_some() || !self.others.is_empty()
    }
}

impl Manager {
    fn parse(entry: Node, has_last_applied: bool) -> Self {
        let fields = FieldSet::parse(entry.get("fieldsV1"));
        let owns_annotation = fields.has(&["metadata", "annotations", LAST_APPLIED]);
        let name = entry.get("manager").str().unwrap_or_default();
        let applies = match entry.get("operation").str() {
            // When kubectl moves an object to server-side apply, it parks the annotation here.
            _ if entry.get("subresource").text().is_some() || name == "kubectl-last-applied" => None,
            Some("Apply") => Some(Method::ServerSide),
            _ => (owns_annotation && has_last_applied).then_some(Method::ClientSide),
        };
        Self { name: name.to_owned(), fields, applies }
    }

    pub fn applies_client_side(&self) -> bool {
        self.applies == Some(Method::ClientSide)
    }
}

/// Whether this came from the server, and is no manifest that leaves fields to others.
fn is_whole_object(manifest: Object) -> bool {
    let has = |key| manifest.metadata().get(key).exists();
    !manifest.at("metadata.managedFields").is_empty() || (has("uid") && has("resourceVersion"))
}
