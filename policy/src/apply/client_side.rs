//! Client-side apply: a three-way merge with the manifest that was last applied.

use std::collections::BTreeMap;

use serde_json::Value;

use super::field_set::{counterparts, item_steps};
use super::json::{Edit, keys_of_either};
use super::server_side::interleave;
use crate::schema::{ListType, Schema};

/// Where `kubectl apply` keeps the manifest.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// What patching `live` to `manifest` gives, less whatever only `last` has, whoever owns it.
///
/// Every map merges. Lists merge only in the server's own kinds, which take a strategic patch.
pub(super) fn merge(live: &Value, last: &Value, manifest: &Value, schema: Schema) -> Value {
    match manifest {
        Value::Object(sent) => {
            let mut merged = live.as_object().cloned().unwrap_or_default();
            for key in keys_of_either(last, manifest) {
                match &manifest[key] {
                    Value::Null => merged.remove(key),
                    value => {
                        merged.insert(key.to_owned(), merge(&live[key], &last[key], value, schema.field(key)))
                    }
                };
            }
            if schema.retains_keys() && !sent.is_empty() && live.as_object() != Some(&merged) {
                merged.retain(|key, _| sent.contains_key(key));
            }
            merged.into()
        }
        Value::Array(sent) if schema.is_native() && schema.list_type() != ListType::Atomic => {
            let old = live.items();
            let sent = &fold_repeats(sent, old, schema);
            let (old_in_last, sent_in_last) =
                (counterparts(old, last.items(), schema), counterparts(sent, last.items(), schema));
            let order = interleave(&item_steps(old, schema), &item_steps(sent, schema));
            let items = order.into_iter().filter_map(|origin| match origin {
                (from_live, Some(index)) => {
                    let old = from_live.map_or(&Value::Null, |index| &old[index]);
                    Some(merge(old, sent_in_last[index].unwrap_or(&Value::Null), &sent[index], schema.item()))
                }
                (from_live, None) => {
                    from_live.filter(|index| old_in_last[*index].is_none()).map(|index| old[index].clone())
                }
            });
            items.collect()
        }
        _ => manifest.clone(),
    }
}

/// A patch merges items that share a key into one, unless the list is new or has the repeat already.
fn fold_repeats(sent: &[Value], live: &[Value], list: Schema) -> Vec<Value> {
    let mut counts = BTreeMap::new();
    for step in item_steps(live, list) {
        *counts.entry(step).or_insert(0_usize) += 1;
    }
    let (mut folded, mut first) = (Vec::new(), BTreeMap::new());
    for (step, item) in item_steps(sent, list).into_iter().zip(sent) {
        let stays_apart = live.is_empty() || counts.get(&step) > Some(&1);
        let position = *first.entry(step).or_insert(folded.len());
        match folded.get_mut(position).filter(|_| !stays_apart) {
            Some(earlier) => *earlier = merge(earlier, &Value::Null, item, list.item()),
            None => folded.push(item.clone()),
        }
    }
    folded
}
