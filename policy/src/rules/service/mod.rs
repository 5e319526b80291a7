//! The Services whose selectors a Rollout manages.

mod role_label_mismatch;
mod same_for_two_roles;
mod selector_mismatch;
mod shared_by_rollouts;
mod unknown_target_port;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(
    concerns,
    [role_label_mismatch, same_for_two_roles, selector_mismatch, shared_by_rollouts, unknown_target_port]
);

fn concerns(subject: Object, _: &Context) -> bool {
    subject.is(Kind::ROLLOUT)
}
