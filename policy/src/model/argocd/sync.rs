//! How Argo CD compares and writes one object.

use super::Application;
use crate::model::{Node, Object};

const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const COMPARE_OPTIONS: &str = "argocd.argoproj.io/compare-options";

/// The options of an Application, if it is known, and those in one object's annotation.
#[derive(Clone, Copy)]
pub struct SyncOptions<'a> {
    application: Option<Application<'a>>,
    object: Object<'a>,
}

impl<'a> SyncOptions<'a> {
    pub fn of(application: Option<Application<'a>>, object: Object<'a>) -> Self {
        Self { application, object }
    }

    /// The field by which a sync runs `kubectl replace`.
    pub fn replace(self) -> Option<Node<'a>> {
        self.own("Replace=true").or(self.shared("Replace=true"))
    }

    /// An Application's `syncOptions` cannot force.
    pub fn forces(self) -> bool {
        self.own("Force=true").is_some()
    }

    pub fn applies_server_side(self) -> bool {
        self.asks_for_server_side() && self.own("ServerSideApply=false").is_none()
    }

    /// Whether a field that a server-side apply would remove counts as a difference. `parameters` is the
    /// ConfigMap that can turn that on for all Applications.
    pub fn compares_server_side(self, parameters: Option<Object>) -> bool {
        let has = |option| {
            let annotations = self.application.map(|application| application.metadata.get("annotations"));
            annotations.is_some_and(|annotations| lists(annotations.get(COMPARE_OPTIONS), option))
        };
        let is_default = parameters.is_some_and(|parameters| {
            parameters.at("data").get("controller.diff.server.side").str() == Some("true")
        });
        self.asks_for_server_side()
            || ((is_default || has("ServerSideDiff=true")) && !has("ServerSideDiff=false"))
    }

    pub fn skips_what_is_in_sync(self) -> bool {
        self.shared("ApplyOutOfSyncOnly=true").is_some()
    }

    /// Whether a sync sends the live values of the ignored fields.
    pub fn respects_ignored(self) -> bool {
        self.shared("RespectIgnoreDifferences=true").is_some()
    }

    fn asks_for_server_side(self) -> bool {
        self.own("ServerSideApply=true").or(self.shared("ServerSideApply=true")).is_some()
    }

    fn own(self, option: &str) -> Option<Node<'a>> {
        Some(self.object.annotation(SYNC_OPTIONS)).filter(|annotation| lists(*annotation, option))
    }

    fn shared(self, option: &str) -> Option<Node<'a>> {
        self.application?.spec.at("syncPolicy.syncOptions").items().find(|item| item.str() == Some(option))
    }
}

fn lists(annotation: Node, option: &str) -> bool {
    annotation.str().unwrap_or_default().split(',').any(|item| item.trim() == option)
}
