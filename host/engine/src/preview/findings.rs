//! Which findings a change brings.

use std::collections::HashMap;

use super::pairs::{Pairs, key};
use crate::check::{Diagnostic, Place};

/// Takes out of `before` and `after` the findings that both have: the same object, rule and cause.
pub fn cancel(before: &mut Vec<Diagnostic>, after: &mut Vec<Diagnostic>, pairs: &Pairs) {
    // A step that is added above a fault changes its number, and so perhaps its message.
    let by_value =
        |found: &Diagnostic| format!("{}{}", without_digits(&found.message), scalar_at(&found.place));
    let causes: [&dyn Fn(&Diagnostic) -> String; 2] = [&|found| found.message.clone(), &by_value];
    for cause in causes {
        let identity = |found: &Diagnostic| {
            // A live object that is not in the input is read once for each side.
            let old = pairs.old(&found.place.manifest).unwrap_or(&found.place.manifest);
            let object = if old.file().is_some() { key(old).to_string() } else { old.to_string() };
            (
                object,
                found.rule.clone(),
                found.severity as u8,
                without_digits(&found.place.path),
                cause(found),
            )
        };
        let mut unmatched = HashMap::<_, Vec<_>>::new();
        before.drain(..).for_each(|found| unmatched.entry(identity(&found)).or_default().push(found));
        after.retain(|found| unmatched.get_mut(&identity(found)).and_then(Vec::pop).is_none());
        before.extend(unmatched.into_values().flatten());
    }
}

fn without_digits(text: &str) -> String {
    text.replace(|c: char| c.is_ascii_digit(), "")
}

fn scalar_at(place: &Place) -> String {
    let object = place.manifest.value();
    object
        .pointer(&place.path)
        .filter(|value| !value.is_object() && !value.is_array())
        .map(ToString::to_string)
        .unwrap_or_default()
}
