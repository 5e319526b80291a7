//! Changes that are valid in themselves, and harm the pods that run now.

mod pods;
mod services;

mod config_edited;
mod dependency_removed;
mod migration_shrinks;
mod selector_drops_pods;
mod target_port_missing;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(
    concerns,
    [config_edited, dependency_removed, migration_shrinks, selector_drops_pods, target_port_missing]
);

/// A new Rollout has no earlier version, and may still take over from a Deployment.
fn concerns(subject: Object, cx: &Context) -> bool {
    cx.previous.is_some() || subject.is(Kind::ROLLOUT) && !subject.is_live()
}
