//! Objects and plugins that a subject names and that are not there.

mod not_found;
mod plugin_not_registered;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(concerns, [not_found, plugin_not_registered]);

fn concerns(_: Object, _: &Context) -> bool {
    true
}
