//! A Rollout's ApisixRoute. Its rules and backends are judged by the `routing/` rules.

mod invalid_settings;
mod route_name_taken;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::apisix::APISIX;

pub(super) const FAMILY: Family = register!(concerns, [invalid_settings, route_name_taken]);

fn concerns(subject: Object, _: &Context) -> bool {
    APISIX.is_used_by(subject)
}
