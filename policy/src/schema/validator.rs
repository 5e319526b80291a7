//! The one validator. It holds a value to a schema from any source, as the API server does.

use std::collections::BTreeMap;

use super::argo::Field;
use super::{Expected, ListType, Schema, limits};
use crate::model::Node;
use crate::model::quantity::Quantity;

/// Only a CRD nests this deep, and the walk recurses.
const MOST_LEVELS: u32 = 64;

/// One way in which a value differs from its schema.
pub(crate) struct Fault<'a> {
    pub at: Node<'a>,
    /// The value's own schema. For an unknown field, that of its map.
    pub schema: Schema<'a>,
    pub problem: Problem<'a>,
}

pub(crate) enum Problem<'a> {
    Unknown,
    WrongType,
    Missing,
    Empty,
    /// An item of a list has the key of this earlier one.
    Repeats(Node<'a>),
    NotAmong(Vec<String>),
    /// What the value must be, as in "must be at most 16".
    Must(String),
    /// The message of a CEL rule of the CRD.
    Breaks(String),
    /// No fault by itself: not every release of Argo Rollouts has this field.
    Recent(&'static Field),
}

/// What is wrong with a value and all that it holds. An object's status is not the manifest's to set.
pub(crate) fn faults<'a>(value: Node<'a>, schema: Schema<'a>) -> Vec<Fault<'a>> {
    let mut walk = Walk::default();
    walk.value(value, schema, 0);
    // As in the server, rules run only on a value that has the right form.
    if walk.faults.iter().all(|fault| matches!(fault.problem, Problem::Unknown | Problem::Recent(_))) {
        walk.faults.extend(limits::broken_rules(&walk.with_rules));
    }
    walk.faults
}

#[derive(Default)]
struct Walk<'a> {
    faults: Vec<Fault<'a>>,
    with_rules: Vec<(Node<'a>, Schema<'a>)>,
}

impl<'a> Walk<'a> {
    #[cold]
    fn add(&mut self, at: Node<'a>, schema: Schema<'a>, problem: Problem<'a>) {
        self.faults.push(Fault { at, schema, problem });
    }

    fn value(&mut self, node: Node<'a>, schema: Schema<'a>, level: u32) {
        let expected = schema.expected();
        if !fits(node, expected) {
            return self.add(node, schema, Problem::WrongType);
        }
        match expected {
            _ if level == MOST_LEVELS => {}
            Expected::Map => self.map(node, schema, level),
            Expected::List => self.list(node, schema, level),
            _ => {}
        }
        schema.with_limits(|keywords| {
            let is_left_out = schema.omits_zero() && node.str() == Some("");
            if let Some(problem) = limits::unmet(keywords, node, schema).filter(|_| !is_left_out) {
                self.add(node, schema, problem);
            }
            if limits::has_rules(keywords) {
                self.with_rules.push((node, schema));
            }
        });
    }

    fn map(&mut self, map: Node<'a>, schema: Schema<'a>, level: u32) {
        let is_root = map.is(map.object().root());
        for (key, field) in map.fields() {
            if is_root && matches!(key, "apiVersion" | "kind" | "status") {
                continue;
            }
            match schema.known_field(key) {
                None => self.add(field, schema, Problem::Unknown),
                // The API server drops a null from a map, but not from a list.
                Some(_) if !field.exists() => {}
                Some(known) => {
                    if let Some(recent) = schema.recent_field(key) {
                        self.add(field, known, Problem::Recent(recent));
                    }
                    self.value(field, known, level + 1);
                }
            }
        }
        self.require(map, schema);
    }

    fn require(&mut self, map: Node<'a>, schema: Schema<'a>) {
        schema.for_each_needed(&mut |key, needed, is_required| {
            let field = map.get(key);
            match field.exists() {
                false if is_required => self.add(field, needed, Problem::Missing),
                false => self.require(field, needed),
                true if is_required && needed.refuses_empty() && field.str() == Some("") => {
                    self.add(field, needed, Problem::Empty);
                }
                true => {}
            }
        });
    }

    fn list(&mut self, list: Node<'a>, schema: Schema<'a>, level: u32) {
        let item_schema = schema.item();
        for item in list.items() {
            match item.exists() {
                // In a Go slice, null is the zero of the item's type.
                false if item_schema.is_native() => self.require(item, item_schema),
                false if item_schema.is_nullable() == Some(true) => {}
                _ => self.value(item, item_schema, level + 1),
            }
        }
        // The server's own kinds have their own rules for this.
        if !schema.is_native() && list.items().nth(1).is_some() {
            self.keys(list, schema);
        }
    }

    fn keys(&mut self, list: Node<'a>, schema: Schema<'a>) {
        let list_type = schema.list_type();
        let part = |item: Node, key: &str| match item.find(key).and_then(Node::present) {
            Some(field) => Some(field.to_string()),
            None => Some(schema.item().field(key).default()?.to_string().trim_matches('"').to_owned()),
        };
        let key_of = |item: Node| match &list_type {
            ListType::Atomic => None,
            ListType::Set => Some(vec![item.to_string()]),
            ListType::Keyed(keys) => keys.iter().map(|key| part(item, key)).collect(),
        };
        let mut seen = BTreeMap::new();
        for (item, key) in list.items().filter_map(|item| Some((item, key_of(item)?))) {
            let first = *seen.entry(key).or_insert(item);
            if !first.is(item) {
                self.add(item, schema, Problem::Repeats(first));
            }
        }
    }
}

fn fits(node: Node, expected: Expected) -> bool {
    match expected {
        Expected::Any => true,
        Expected::Bool => node.bool().is_some(),
        Expected::Int32 => node.int().is_some_and(|number| i32::try_from(number).is_ok()),
        Expected::Int64 => node.int().is_some(),
        Expected::Number => node.number().is_some(),
        Expected::IntOrText => node.int().is_some() || node.str().is_some(),
        Expected::Text | Expected::Base64 => node.str().is_some(),
        Expected::Time => node.str().is_some_and(|text| text.parse::<jiff::Timestamp>().is_ok()),
        Expected::Quantity => node.number().is_some() || node.str().and_then(Quantity::parse).is_some(),
        Expected::List => node.is_list(),
        Expected::Map => node.is_map(),
    }
}
