//! What one Pod says of its health.

use jiff::Timestamp;

use super::digest::digest;
use super::fields::{changed_at, condition, count, holds};
use crate::model::{Node, Object};

/// So many restarts are a crash loop, and no accident.
const LOOPING_RESTARTS: u64 = 3;

#[derive(Clone, Copy)]
pub(super) struct Pod<'a>(pub Object<'a>);

/// Why a Pod is not ready.
pub(super) struct Trouble<'a> {
    /// Such as `CrashLoopBackOff`.
    pub kind: &'a str,
    pub detail: Option<String>,
    /// The status of the container at fault.
    pub container: Option<Node<'a>>,
}

impl<'a> Pod<'a> {
    pub fn is_alive(self) -> bool {
        !self.0.at("metadata.deletionTimestamp").exists()
            && !matches!(self.0.at("status.phase").str(), Some("Failed" | "Succeeded"))
    }

    pub fn is_ready(self) -> bool {
        condition(self.0, "Ready").filter(holds).is_some()
    }

    pub fn readiness_changed_at(self) -> Option<Timestamp> {
        changed_at(condition(self.0, "Ready")?)
    }

    pub fn restarts(self) -> u64 {
        self.containers().map(|status| u64::from(count(status.get("restartCount")))).sum()
    }

    pub fn is_looping(self) -> bool {
        !self.is_ready() && self.restarts() >= LOOPING_RESTARTS
    }

    /// How many Pods of its [`likeness`](Self::likeness) it stands for.
    pub fn copies(self) -> u32 {
        self.0.at("copies").present().map_or(1, count)
    }

    /// The same for Pods that count the same.
    pub fn likeness(self) -> String {
        let health =
            [self.is_alive(), self.is_ready(), self.restarts() > 0].map(|is| if is { "1" } else { "" });
        let lineage = ["metadata.labels", "metadata.ownerReferences"].map(|path| {
            let named = |owner: Node| owner.get("name").to_value();
            let field = self.0.at(path);
            let mut value =
                if field.is_list() { field.items().map(named).collect() } else { field.to_value() };
            value.sort_all_objects();
            value.to_string()
        });
        digest(&[health[0], health[1], health[2], &lineage[0], &lineage[1]])
    }

    pub fn trouble(self) -> Option<Trouble<'a>> {
        if self.is_ready() {
            return None;
        }
        if let Some(unscheduled) = condition(self.0, "PodScheduled").filter(|scheduled| !holds(scheduled)) {
            let detail = unscheduled.get("message").text().map(str::to_owned);
            return Some(Trouble { kind: "unschedulable", detail, container: None });
        }
        let stuck = self.containers().find_map(|container| {
            let waiting =
                container.at("state.waiting.reason").text().filter(|reason| *reason != "PodInitializing");
            let exited = container.at("state.terminated");
            let failed = exited.get("reason").text().filter(|_| exited.get("exitCode").int() != Some(0));
            let kind = waiting.or(failed)?;
            Some(Trouble { kind, detail: container_detail(container, kind), container: Some(container) })
        });
        let is_running = self.0.at("status.phase").str() == Some("Running");
        stuck.or(is_running.then_some(Trouble {
            kind: "running but not ready",
            detail: None,
            container: None,
        }))
    }

    fn containers(self) -> impl Iterator<Item = Node<'a>> {
        self.0.at("status.initContainerStatuses").items().chain(self.0.at("status.containerStatuses").items())
    }
}

fn container_detail(container: Node, reason: &str) -> Option<String> {
    if reason.contains("Image") {
        return container.get("image").text().map(str::to_owned);
    }
    let name = container.get("name").text()?;
    let exit = container.at("state.terminated").present().unwrap_or(container.at("lastState.terminated"));
    Some(match (exit.get("exitCode").int(), exit.get("reason").text()) {
        (Some(code), Some(why)) if why != "Error" => format!("`{name}` exited with {code}, {why}"),
        (Some(code), _) => format!("`{name}` exited with {code}"),
        (None, _) => format!("`{name}`"),
    })
}
