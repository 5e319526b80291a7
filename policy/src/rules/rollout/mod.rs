//! Faults in the spec of a Rollout, and fields of any Argo Rollouts kind that the API server refuses.

pub(super) mod schema;
pub(super) mod shared;

use crate::model::Kind;

family! {
    concerns: |subject, _| {
        subject.kind().group == Kind::ROLLOUT.group || unknown_kind::KINDS.contains(&subject.kind().name)
    };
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
    wrong_type,
}
