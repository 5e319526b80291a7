//! Server-side apply: merge the manifest in, then remove what its manager no longer sends.

use std::collections::BTreeSet;

use serde_json::Value;

use super::field_set::{FieldSet, field_step, item_steps, positions};
use super::json::is_empty;
use crate::collect::Collect;
use crate::schema::Schema;

/// Lays `manifest` over `live`.
pub(super) fn merge(live: &Value, manifest: &Value, schema: Schema) -> Value {
    match (live, manifest) {
        // To send `null` for something that merges is to send none of its parts.
        (_, Value::Null) if !schema.is_atomic(live) && !is_empty(live) => live.clone(),
        _ if schema.is_atomic(manifest) => manifest.clone(),
        (Value::Object(old), Value::Object(sent)) => {
            let mut merged = old.clone();
            for (key, value) in sent {
                merged.insert(key.clone(), merge(&live[key], value, schema.field(key)));
            }
            merged.into()
        }
        (Value::Array(old), Value::Array(sent)) => {
            let item = |(from_live, from_manifest): Origin| match (from_live, from_manifest) {
                (Some(a), Some(b)) => merge(&old[a], &sent[b], schema.item()),
                (Some(a), None) => old[a].clone(),
                (None, b) => b.map(|b| sent[b].clone()).unwrap_or_default(),
            };
            interleave(&item_steps(old, schema), &item_steps(sent, schema)).into_iter().map(item).collect()
        }
        _ => manifest.clone(),
    }
}

/// The positions of one merged item in the live list and in the manifest's.
pub(super) type Origin = (Option<usize>, Option<usize>);

/// The order of a merged list. What is sent comes in the order sent. Another live item is written
/// when a walk along the live list reaches it, and the walk waits at each item that is due next.
pub(super) fn interleave(live: &[String], sent: &[String]) -> Vec<Origin> {
    let (in_live, in_sent) = (positions(live), positions(sent));
    let mut seen = BTreeSet::new();
    let repeated = live.iter().filter(|step| !seen.insert(*step)).into_set();
    // Items that share a key cannot be merged into, so one that is sent replaces them all.
    let origin = |index: usize| {
        let step = &sent[index];
        (in_live.get(step.as_str()).copied().filter(|_| !repeated.contains(step)), Some(index))
    };

    let mut order = Vec::new();
    let mut written = 0;
    let mut due = (0..sent.len()).filter(|index| in_live.contains_key(sent[*index].as_str())).peekable();
    for (position, step) in live.iter().enumerate() {
        if !in_sent.contains_key(step.as_str()) {
            order.push((Some(position), None));
        } else if let Some(index) = due.next_if(|index| sent[*index] == *step) {
            order.extend((written..=index).map(origin));
            written = index + 1;
        }
    }
    order.extend((written..sent.len()).map(origin));
    order
}

/// Removes from `merged` what was in the manager's `previous` apply and is not `kept` by anyone.
pub(super) fn prune(merged: &mut Value, schema: Schema, previous: &FieldSet, kept: &FieldSet) {
    Claims { previous, kept: Some(kept), was_sent: false, is_abandoned: false }.prune(merged, schema);
}

/// Who has a claim on one value.
#[derive(Clone, Copy)]
struct Claims<'s> {
    previous: &'s FieldSet,
    kept: Option<&'s FieldSet>,
    /// Whether the previous apply held this value or one around it.
    was_sent: bool,
    /// Whether nobody keeps this value or one around it, although it was sent.
    is_abandoned: bool,
}

impl Claims<'_> {
    /// Returns whether anything inside `value` was removed.
    fn prune(self, value: &mut Value, schema: Schema) -> bool {
        if schema.is_atomic(value) {
            return false;
        }
        let mut pruned = false;
        let mut keep = |step: &str, is_declared: bool, inner: &mut Value, schema: Schema| {
            let Some(previous) = self.previous.child(step) else { return true };
            let kept = self.kept.and_then(|kept| kept.child(step));
            // To own part of a struct's field is to own the field. Not so with items and map keys.
            let is_owned_in = |set: &FieldSet| set.is_member || is_declared;
            let was_sent = self.was_sent || is_owned_in(previous);
            let is_abandoned = self.is_abandoned || (was_sent && !kept.is_some_and(is_owned_in));
            let is_removed = is_abandoned && is_owned_in(previous);
            pruned |= is_removed || Claims { previous, kept, was_sent, is_abandoned }.prune(inner, schema);
            !is_removed
        };
        match value {
            Value::Object(map) => {
                map.retain(|key, field| {
                    keep(&field_step(key), schema.declares(key), field, schema.field(key))
                });
            }
            Value::Array(items) => {
                let mut steps = item_steps(items, schema).into_iter();
                items.retain_mut(|item| keep(&steps.next().unwrap_or_default(), false, item, schema.item()));
            }
            _ => {}
        }
        // The server leaves `null` in place of whatever it has emptied.
        if pruned && is_empty(value) {
            *value = Value::Null;
        }
        pruned
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(live: &str, sent: &str) -> String {
        let steps = |letters: &str| letters.chars().map(String::from).collect::<Vec<_>>();
        let (live, sent) = (steps(live), steps(sent));
        let letter = |(a, b): Origin| b.map_or_else(|| live[a.unwrap()].as_str(), |b| sent[b].as_str());
        interleave(&live, &sent).into_iter().map(letter).collect()
    }

    #[test]
    fn sent_items_keep_their_order_and_others_their_place() {
        assert_eq!(order("axb", "ab"), "axb");
        assert_eq!(order("axb", "ba"), "xba");
        assert_eq!(order("ax", "an"), "axn");
        assert_eq!(order("xa", "na"), "xna");
        assert_eq!(order("aaxx", "a"), "axx");
    }
}
