//! The Services whose selectors a Rollout manages.

family! {
    same_for_two_roles,
    selector_mismatch,
    shared_by_rollouts,
    unknown_target_port,
}
