//! A Rollout's ApisixRoute. Its rules and backends are judged by the `routing/` rules.

mod invalid_settings;
mod route_name_taken;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::Router;

pub(super) const FAMILY: Family = register!(concerns, [invalid_settings, route_name_taken]);

fn concerns(subject: Object, _: &Context) -> bool {
    Router::Apisix.is_used_by(subject)
}
