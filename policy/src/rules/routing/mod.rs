//! Faults that are the same whichever traffic router a Rollout uses.

pub(super) mod look_up;
pub(super) mod shared;

use crate::model::Kind;

family! {
    concerns: |subject, _| subject.is(Kind::ROLLOUT);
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
    wrong_ingress_class,
}
