//! Objects that a subject names and that were not given.

mod not_found;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(concerns, [not_found]);

fn concerns(_: Object, _: &Context) -> bool {
    true
}
