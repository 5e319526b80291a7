//! A Rollout's TraefikService. Its backends are judged by the `routing/` rules.

mod api_group;
mod invalid_settings;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers::traefik::TRAEFIK;

pub(super) const FAMILY: Family = register!(concerns, [api_group, invalid_settings]);

fn concerns(subject: Object, _: &Context) -> bool {
    TRAEFIK.is_used_by(subject)
}
