//! What `managedFields` gives away about a kind whose schema is not at hand.

use std::collections::BTreeMap;

use serde_json::Value;

use super::ListType;
use crate::model::{Node, Object};

/// The shape of one value, pooled from every manager's record of it.
#[derive(Default)]
pub(crate) struct Outline<'a> {
    pub(super) fields: BTreeMap<&'a str, Outline<'a>>,
    pub(super) item: Option<Box<Outline<'a>>>,
    pub(super) list_type: ListType,
    pub(super) is_root: bool,
}

impl<'a> Outline<'a> {
    pub(super) fn of(live: Object<'a>) -> Self {
        let mut outline = Self { is_root: true, ..Self::default() };
        for entry in live.at("metadata.managedFields").items() {
            outline.learn(entry.get("fieldsV1"));
        }
        outline
    }

    /// Whether no manager owns a part of it, as is so of whatever is atomic.
    pub(super) fn is_leaf(&self) -> bool {
        !self.is_root && self.fields.is_empty()
    }

    fn learn(&mut self, record: Node<'a>) {
        for (step, inner) in record.fields() {
            match step.split_once(':') {
                Some(("f", name)) => self.fields.entry(name).or_default().learn(inner),
                Some(("v", _)) => self.list_type = ListType::Set,
                Some(("k", key)) => {
                    if let Ok(Value::Object(key)) = serde_json::from_str(key) {
                        self.list_type = ListType::Keyed(key.keys().cloned().collect());
                        self.item.get_or_insert_default().learn(inner);
                    }
                }
                _ => {}
            }
        }
    }
}
