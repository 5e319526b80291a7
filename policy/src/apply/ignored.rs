//! Why a difference between a manifest and the live object is not a change.

use serde_json::Value;

use super::field_set::{counterparts, item_steps};
use super::json::{Edit, is_empty, is_zero, keys_of_either};
use super::marks::Mark;
use super::place::Place;
use super::prediction::Prediction;
use super::stored;
use crate::api::drift::NonChange;
use crate::schema::{Expected, ListType};

/// Every such difference, with its reason.
pub(super) fn explain(prediction: &Prediction, root: Place) -> Vec<NonChange> {
    let mut defaulted = prediction.manifest.clone();
    stored::normalise(&mut defaulted, root.schema);
    let versions = Versions {
        sent: Some(&prediction.manifest),
        defaulted: Some(&defaulted),
        old: Some(&prediction.old),
        new: Some(&prediction.new),
    };
    let mut explainer = Explainer {
        found: Vec::new(),
        marks: &prediction.marks,
        knows_owners: prediction.managers.is_recorded(),
    };
    explainer.visit(versions, &root);
    explainer.found
}

/// One field in the manifest, in the manifest as it would be stored alone, and in the prediction.
#[derive(Clone, Copy)]
struct Versions<'v> {
    sent: Option<&'v Value>,
    defaulted: Option<&'v Value>,
    old: Option<&'v Value>,
    new: Option<&'v Value>,
}

impl<'v> Versions<'v> {
    fn map(self, part: impl Fn(&'v Value) -> Option<&'v Value>) -> Self {
        let [sent, defaulted, old, new] =
            [self.sent, self.defaulted, self.old, self.new].map(|value| part(value?));
        Self { sent, defaulted, old, new }
    }
}

struct Explainer<'p> {
    found: Vec<NonChange>,
    marks: &'p [Mark],
    knows_owners: bool,
}

impl Explainer<'_> {
    fn visit(&mut self, versions: Versions, place: &Place) {
        let Versions { sent, defaulted, old, new } = versions;
        let has_parts = |value: Option<&Value>| value.is_some_and(|value| !is_empty(value));
        let is_changed = old != new;
        let holds_mark = place.pointer.starts_with("/metadata/")
            && self.marks.iter().any(|mark| mark.pointer.starts_with(&place.pointer));
        // Otherwise one reason covers all of it.
        let is_mixed = new.is_some()
            && (is_changed || holds_mark || has_parts(sent) || (has_parts(defaulted) && defaulted != old));
        match old {
            _ if sent == old => {}
            Some(old @ Value::Object(_)) if is_mixed => {
                for key in keys_of_either(sent.unwrap_or(&Value::Null), old) {
                    let field = versions.map(|value| value.get(key));
                    if field.sent != field.old {
                        self.visit(field, &place.field(old, key));
                    }
                }
            }
            Some(old @ Value::Array(_)) if is_mixed => {
                self.visit_items(versions, old, place);
            }
            _ if is_changed => {}
            _ => self.found.push(NonChange {
                path: place.pointer.clone(),
                field: place.name.clone(),
                reason: self.reason(versions, place),
            }),
        }
    }

    fn visit_items(&mut self, versions: Versions, old: &Value, place: &Place) {
        let is_atomic = place.schema.list_type() == ListType::Atomic;
        if is_atomic && versions.new.is_some_and(|new| new.items().len() != old.items().len()) {
            return;
        }
        let [sent, defaulted, new] = [versions.sent, versions.defaulted, versions.new].map(|list| {
            let others = list.map_or(&[][..], Edit::items);
            match is_atomic {
                true => (0..old.items().len()).map(|index| others.get(index)).collect(),
                false => counterparts(old.items(), others, place.schema),
            }
        });
        for (index, step) in item_steps(old.items(), place.schema).iter().enumerate() {
            let item = Versions {
                sent: sent[index],
                defaulted: defaulted[index],
                old: old.get(index),
                new: new[index],
            };
            self.visit(item, &place.item(old, index, step));
        }
    }

    fn reason(&self, Versions { sent, defaulted, old, .. }: Versions, place: &Place) -> String {
        if let Some(mark) = self.marks.iter().find(|mark| mark.pointer == place.pointer) {
            return format!("added by {}", mark.tool);
        }
        let says_nothing = sent.is_none_or(|sent| is_empty(sent) || is_zero(sent));
        let in_secret = |pointer: &str| place.pointer.starts_with(pointer) && place.schema.is_native();
        let owners = place.owners();
        match place.schema.expected() {
            _ if old.is_none() && says_nothing => "an empty value is not stored",
            _ if old.is_none() && in_secret("/stringData") => "stored in `data`",
            _ if old.is_none() => "cleared by the API server",
            _ if defaulted == old && sent.is_none() && in_secret("/data") => "given in `stringData`",
            Expected::Quantity if !says_nothing => "the same quantity",
            Expected::Base64 if defaulted == old => "the same bytes",
            _ if defaulted == old => "defaulted by the API server",
            _ if !owners.is_empty() => return format!("owned by {}", owners.join(" and ")),
            _ if !says_nothing => "overridden by the API server",
            _ if self.knows_owners => "set by the API server or at admission, and owned by no manager",
            _ => "not in the manifest, and its owner is not known",
        }
        .to_owned()
    }
}
