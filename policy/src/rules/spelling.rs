//! Tells a misspelt key from an unknown one.

use crate::model::Node;
use crate::wording::closest;

/// A key this close to a known one is a slip of the keyboard, not a field of a newer release.
const MOST_SLIPS: usize = 2;

/// Whether `key` is a misspelling of `name` beyond reasonable doubt.
pub(super) fn is_slip(key: &str, name: &str) -> bool {
    key != name
        && closest(key, [name]).is_some()
        && strsim::osa_distance(&key.to_lowercase(), &name.to_lowercase()) <= MOST_SLIPS
}

/// Whether `map` has a misspelling of `name`. Then `rollout/unknown-field` names the cause, and
/// other rules need not report the effect.
pub(super) fn has_slip(map: Node, name: &str) -> bool {
    map.fields().any(|(key, _)| is_slip(key, name))
}
