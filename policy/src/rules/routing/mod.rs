//! Faults that are the same whichever traffic router a Rollout uses.

pub(super) mod look_up;
pub(super) mod shared;

mod extra_backend;
mod invalid_match;
mod missing_backend;
mod missing_service;
mod no_router;
mod port_not_found;
mod route_not_found;
mod route_not_listed;
mod route_not_managed;
mod route_step_too_broad;
mod stable_service_only;
mod unsupported_feature;
mod wrong_ingress_class;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        extra_backend,
        invalid_match,
        missing_backend,
        missing_service,
        no_router,
        port_not_found,
        route_not_found,
        route_not_listed,
        route_not_managed,
        route_step_too_broad,
        stable_service_only,
        unsupported_feature,
        wrong_ingress_class
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    subject.is(Kind::ROLLOUT)
}
