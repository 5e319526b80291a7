//! The differences between two versions of an object.

use serde_json::Value;

use super::field_set::{item_steps, positions};
use super::json::{Edit, keys_of_either};
use super::place::Place;
use crate::schema::ListType;

/// A value that is added, removed or replaced.
pub(crate) struct Difference<'a> {
    pub place: Place<'a>,
    pub old: Option<&'a Value>,
    pub new: Option<&'a Value>,
}

/// The smallest steps that, taken in order, turn `old` into `new`.
pub(crate) fn between<'a>(
    old: Option<&'a Value>,
    new: Option<&'a Value>,
    place: Place<'a>,
) -> Vec<Difference<'a>> {
    let mut found = Differences(Vec::new());
    found.compare(old, new, place);
    found.0
}

struct Differences<'a>(Vec<Difference<'a>>);

impl<'a> Differences<'a> {
    fn compare(&mut self, old: Option<&'a Value>, new: Option<&'a Value>, place: Place<'a>) {
        match (old, new) {
            _ if old == new => {}
            (Some(old @ Value::Object(_)), Some(new @ Value::Object(_))) => {
                for key in keys_of_either(old, new).into_iter().filter(|key| old.get(key) != new.get(key)) {
                    self.compare(old.get(key), new.get(key), place.field(old, key));
                }
            }
            (Some(old @ Value::Array(_)), Some(new @ Value::Array(_))) => self.compare_lists(old, new, place),
            _ => self.0.push(Difference { place, old, new }),
        }
    }

    fn compare_lists(&mut self, old: &'a Value, new: &'a Value, place: Place<'a>) {
        let (old_steps, new_steps) =
            (item_steps(old.items(), place.schema), item_steps(new.items(), place.schema));
        let is_atomic = place.schema.list_type() == ListType::Atomic;
        let sources = if old_steps.len() == new_steps.len() {
            (0..new_steps.len()).map(Some).collect()
        } else if is_atomic {
            align_by_ends(&old_steps, &new_steps)
        } else {
            align_by_key(&old_steps, &new_steps)
        };

        let mut is_kept = vec![false; old_steps.len()];
        sources.iter().flatten().for_each(|source| is_kept[*source] = true);
        for index in (0..old_steps.len()).rev().filter(|index| !is_kept[*index]) {
            self.compare(old.get(index), None, place.item(old, index, &old_steps[index]));
        }
        for (index, source) in sources.into_iter().enumerate() {
            let (old_item, new_item) = (source.map(|source| &old[source]), new.get(index));
            match source {
                _ if old_item == new_item => {}
                // Another item has come to stand here, so their fields are not worth comparing.
                Some(source) if !is_atomic && old_steps[source] != new_steps[index] => {
                    let place = place.item(old, source, &old_steps[source]);
                    self.0.push(Difference { place, old: old_item, new: new_item });
                }
                _ => self.compare(old_item, new_item, place.item(new, index, &new_steps[index])),
            }
        }
    }
}

/// For each new item, the old one with its key. An item that moved back counts as new.
fn align_by_key(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let positions = positions(old);
    let mut next = 0;
    let source = |step: &String| {
        let found = positions.get(step.as_str()).copied().filter(|position| *position >= next)?;
        next = found + 1;
        Some(found)
    };
    new.iter().map(source).collect()
}

/// For each new item, an old one: equal items at the end are paired, and the rest from the start.
fn align_by_ends(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    let shared_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (old_rest, new_rest) = (old.len() - shared_end, new.len() - shared_end);
    let start = (0..new_rest).map(|index| (index < old_rest).then_some(index));
    start.chain((old_rest..old.len()).map(Some)).collect()
}
