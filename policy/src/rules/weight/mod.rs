//! Weights that no router can carry out. Each is judged on its object alone, as at admission.

mod lists;

mod all_zero;
mod defaults_to_one;
mod out_of_range;
mod wrong_total;

use super::family::{Family, register};
use super::prelude::*;
use crate::routers;

pub(super) const FAMILY: Family = register!(concerns, [all_zero, defaults_to_one, out_of_range, wrong_total]);

fn concerns(subject: Object, _: &Context) -> bool {
    subject.is(Kind::ROLLOUT) || routers::kind(subject.kind()).is_some_and(|kind| kind.weights.is_some())
}
