//! Which findings two releases have in common.

use crate::api::validate::{Finding, Location, Severity};
use crate::rules::is_rejection;

pub(super) struct Sorted<'f> {
    pub brought: Vec<&'f Finding>,
    pub fixed: Vec<&'f Finding>,
    pub remaining: Vec<&'f Finding>,
}

pub(super) fn sort<'f>(before: &'f [Finding], after: &'f [Finding]) -> Sorted<'f> {
    let (mut fixed, mut brought) = (Vec::from_iter(before), Vec::from_iter(after));
    let mut remaining = Vec::new();
    // A message may name the release, so equal words only settle which of several findings is which.
    for needs_same_words in [true, false] {
        remaining.extend(brought.extract_if(.., |new| {
            let is_same =
                |old: &&Finding| is_no_worse(new, old) && (!needs_same_words || old.message == new.message);
            fixed.iter().position(is_same).map(|place| fixed.remove(place)).is_some()
        }));
    }
    // One that has turned into something else is not fixed.
    fixed.retain(|old| old.severity > Severity::Note && !is_among(old, &brought));
    Sorted { brought, fixed, remaining }
}

/// Whether one of `others` is the same rule's, about the same field.
pub(super) fn is_among(finding: &Finding, others: &[&Finding]) -> bool {
    others.iter().any(|other| is_about_the_same(finding, other))
}

/// An object that was rejected and is now acted on is no better off.
fn is_no_worse(new: &Finding, old: &Finding) -> bool {
    is_about_the_same(new, old)
        && (new.severity < old.severity
            || new.severity == old.severity && is_rejection(new) == is_rejection(old))
}

fn is_about_the_same(a: &Finding, b: &Finding) -> bool {
    fn field(location: &Location) -> (u32, &str) {
        (location.object, &location.path)
    }
    a.rule == b.rule && field(&a.location) == field(&b.location)
}
