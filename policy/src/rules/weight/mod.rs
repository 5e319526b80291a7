//! Weights that no router can carry out. Each is judged on its object alone, as at admission.

mod split;

mod all_zero;
mod defaults_to_one;
mod out_of_range;
mod wrong_total;

use super::family::{Family, register};
use super::prelude::*;

pub(super) const FAMILY: Family = register!(concerns, [all_zero, defaults_to_one, out_of_range, wrong_total]);

fn concerns(subject: Object, _: &Context) -> bool {
    split::KINDS.contains(&subject.kind())
}
