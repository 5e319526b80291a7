//! A Rollout's ALB Ingresses.

mod action_not_routed;
mod action_not_used;
mod ingress_not_listed;
mod instance_targets;
mod invalid_settings;
mod managed_route_deleted;
mod promotion_drops_targets;
mod unreadable_ingress;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::alb::ALB;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        action_not_routed,
        action_not_used,
        ingress_not_listed,
        instance_targets,
        invalid_settings,
        managed_route_deleted,
        promotion_drops_targets,
        unreadable_ingress
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    ALB.is_used_by(subject) || Rollout::of(subject).is_some_and(|rollout| rollout.blue_green().is_some())
}
