//! A Rollout's TrafficSplit.

mod competing_split;
mod split_not_owned;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::smi::SMI;

pub(super) const FAMILY: Family = register!(concerns, [competing_split, split_not_owned]);

fn concerns(subject: Object, _: &Context) -> bool {
    SMI.is_used_by(subject)
}
