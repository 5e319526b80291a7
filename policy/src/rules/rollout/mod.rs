//! Faults in the spec of a Rollout, and fields of any Argo Rollouts kind that the API server refuses.

mod pod_spec;
pub(super) mod shared;

mod dropped_value;
mod field_too_new;
mod invalid_anti_affinity;
mod invalid_canary_scale;
mod invalid_label;
mod invalid_pause_duration;
mod invalid_pod_template;
mod invalid_selector;
mod invalid_step;
mod invalid_strategy;
mod invalid_surge;
mod invalid_workload_ref;
mod missing_field;
mod needs_traffic_routing;
mod number_out_of_range;
mod role_label_in_selector;
mod set_weight_out_of_range;
mod unknown_field;
mod unknown_kind;
mod wrong_type;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(
    concerns,
    [
        dropped_value,
        field_too_new,
        invalid_anti_affinity,
        invalid_canary_scale,
        invalid_label,
        invalid_pause_duration,
        invalid_pod_template,
        invalid_selector,
        invalid_step,
        invalid_strategy,
        invalid_surge,
        invalid_workload_ref,
        missing_field,
        needs_traffic_routing,
        number_out_of_range,
        role_label_in_selector,
        set_weight_out_of_range,
        unknown_field,
        unknown_kind,
        wrong_type
    ]
);

fn concerns(subject: Object, _: &Context) -> bool {
    unknown_kind::API.may_be_meant_by(subject.kind())
}
