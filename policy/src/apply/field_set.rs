//! Sets of fields, as `managedFields` records them.

use std::collections::BTreeMap;

use serde_json::Value;

use super::json::is_empty;
use crate::collect::Collect;
use crate::model::Node;
use crate::schema::{ListType, Schema};

/// A tree of steps, each written as in `fieldsV1`: `f:image`, `k:{"name":"app"}` or `v:"EUR"`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FieldSet {
    /// Whether the value here is in the set itself, and not only parts of it.
    pub is_member: bool,
    children: BTreeMap<String, FieldSet>,
}

impl FieldSet {
    /// Reads a `fieldsV1`.
    pub fn parse(record: Node) -> Self {
        let mut set = Self { is_member: record.is_empty(), ..Self::default() };
        for (step, inner) in record.fields() {
            match step.split_once(':') {
                None => set.is_member = true,
                Some(("f", _)) => set.insert(step.to_owned(), Self::parse(inner)),
                // Go and Rust escape JSON differently.
                Some((prefix, json)) => {
                    let value: Value = serde_json::from_str(json).unwrap_or_default();
                    set.insert(format!("{prefix}:{value}"), Self::parse(inner));
                }
            }
        }
        set
    }

    /// The fields that a manager comes to own by applying `value`.
    pub fn of(value: &Value, schema: Schema) -> Self {
        let mut set = Self { is_member: schema.is_atomic(value), ..Self::default() };
        match value {
            _ if set.is_member => {}
            Value::Object(map) => {
                for (key, field) in map {
                    let mut inner = Self::of(field, schema.field(key));
                    inner.is_member |= !schema.declares(key) || (field.is_object() && is_empty(field));
                    set.insert(field_step(key), inner);
                }
            }
            Value::Array(items) => {
                for (step, item) in item_steps(items, schema).into_iter().zip(items) {
                    set.insert(step, Self { is_member: true, ..Self::of(item, schema.item()) });
                }
            }
            _ => {}
        }
        set
    }

    pub fn child(&self, step: &str) -> Option<&Self> {
        self.children.get(step)
    }

    /// Whether it holds any of the field that these map keys lead to.
    pub fn has(&self, keys: &[&str]) -> bool {
        keys.iter().try_fold(self, |set, key| set.child(&field_step(key))).is_some()
    }

    /// Adds every field of `other`.
    pub fn extend(&mut self, other: &Self) {
        self.is_member |= other.is_member;
        for (step, inner) in &other.children {
            self.children.entry(step.clone()).or_default().extend(inner);
        }
    }

    /// How many fields are in both sets.
    pub fn overlap(&self, other: &Self) -> usize {
        let shared = self.children.iter().filter_map(|(step, inner)| Some(inner.overlap(other.child(step)?)));
        usize::from(self.is_member && other.is_member) + shared.sum::<usize>()
    }

    fn insert(&mut self, step: String, inner: Self) {
        if inner.is_member || !inner.children.is_empty() {
            self.children.insert(step, inner);
        }
    }
}

pub(crate) fn field_step(key: &str) -> String {
    format!("f:{key}")
}

/// What tells each item of a list from the others. For an atomic list that is its whole value.
pub(crate) fn item_steps(items: &[Value], list: Schema) -> Vec<String> {
    let ListType::Keyed(keys) = list.list_type() else {
        return items.iter().map(|item| format!("v:{item}")).collect();
    };
    let defaults: Vec<_> = keys.iter().map(|key| list.item().field(key).default()).collect();
    let step = |item: &Value| {
        let fields = keys
            .iter()
            .zip(&defaults)
            .filter_map(|(key, default)| Some((key.clone(), item.get(key).or(default.as_ref())?.clone())));
        format!("k:{}", fields.into_object())
    };
    items.iter().map(step).collect()
}

/// Where each step first occurs.
pub(crate) fn positions(steps: &[String]) -> BTreeMap<&str, usize> {
    let mut positions = BTreeMap::new();
    for (position, step) in steps.iter().enumerate() {
        positions.entry(step.as_str()).or_insert(position);
    }
    positions
}

/// For each of `items`, the item of `others` that has the same key.
pub(crate) fn counterparts<'v>(items: &[Value], others: &'v [Value], list: Schema) -> Vec<Option<&'v Value>> {
    let other_steps = item_steps(others, list);
    let positions = positions(&other_steps);
    let find = |step: &String| positions.get(step.as_str()).map(|position| &others[*position]);
    item_steps(items, list).iter().map(find).collect()
}
