//! The Services whose selectors a Rollout manages.

use crate::model::Kind;

family! {
    concerns: |subject, _| subject.is(Kind::ROLLOUT);
    same_for_two_roles,
    selector_mismatch,
    shared_by_rollouts,
    unknown_target_port,
}
