//! A Rollout's NGINX Ingresses.

mod canary_annotation;
mod canary_conflict;
mod canary_service_reused;
mod ingress_not_listed;
mod invalid_settings;
mod stable_not_routed;
mod unreadable_ingress;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::nginx::NGINX;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        canary_annotation,
        canary_conflict,
        canary_service_reused,
        ingress_not_listed,
        invalid_settings,
        stable_not_routed,
        unreadable_ingress
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    NGINX.is_used_by(subject)
}
