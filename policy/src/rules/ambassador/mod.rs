//! A Rollout's Ambassador Mappings.

mod canary_name_taken;
mod invalid_settings;
mod mapping_has_weight;
mod wrong_service;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::ambassador::AMBASSADOR;

pub(super) const FAMILY: Family =
    register!(concerns, [canary_name_taken, invalid_settings, mapping_has_weight, wrong_service]);

fn concerns(subject: Object, _: &Context) -> bool {
    AMBASSADOR.is_used_by(subject)
}
