//! PodDisruptionBudgets.

use super::{Objections, selector};
use crate::model::Node;

const BOUNDS: [&str; 2] = ["minAvailable", "maxUnavailable"];

pub(super) fn check<'a>(spec: Node<'a>, found: &mut Objections<'a>) {
    found.at_most_one(spec, &BOUNDS);
    for key in BOUNDS {
        found.pods_or_percent(spec.get(key), 100);
    }
    selector::check(spec.get("selector"), found);
}
