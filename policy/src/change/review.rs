//! The two sides of a change, and the causes that have been found in it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde_json::Value;

use super::cause::{Effect, describe};
use crate::api::change::Cause;
use crate::apply::Sender;
use crate::model::{Document, Given, Kind, Namespace, Node, Object};
use crate::settings::Settings;
use crate::transition::{FieldEdit, Transition};

pub(super) struct Review<'a> {
    /// Its later version, if there is one.
    pub release: Object<'a>,
    pub before: &'a Given<'a>,
    pub after: &'a Given<'a>,
    pub settings: &'a Settings<'a>,
    /// The old and the new version of each of the release's objects that the API server is to update.
    pub updates: Vec<(Object<'a>, Object<'a>)>,
    causes: Vec<Cause>,
}

/// One object on both sides.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub old: Option<Object<'a>>,
    pub new: Option<Object<'a>>,
}

/// Lists the fields of one version that are no part of the comparison.
pub(super) type LeftOut<'f, 'a> = &'f dyn Fn(Object<'a>) -> Vec<Node<'a>>;

impl<'a> Versions<'a> {
    pub fn each(self) -> impl Iterator<Item = Object<'a>> {
        self.new.into_iter().chain(self.old)
    }

    /// Whether the old version may hold what controllers wrote.
    pub fn was_live(self) -> bool {
        self.old.is_some_and(Object::is_live)
    }
}

impl<'a> Review<'a> {
    pub fn new(
        release: Object<'a>,
        before: &'a Given<'a>,
        after: &'a Given<'a>,
        settings: &'a Settings<'a>,
    ) -> Self {
        Self { release, before, after, settings, updates: Vec::new(), causes: Vec::new() }
    }

    pub fn versions(&self, kind: Kind, namespace: Namespace, name: &str) -> Versions<'a> {
        Versions { old: self.before.find(kind, namespace, name), new: self.after.find(kind, namespace, name) }
    }

    pub fn versions_of(&self, object: Object) -> Versions<'a> {
        self.versions(object.kind(), object.namespace(), object.name())
    }

    /// Every object of a kind that either side has in the release's namespace.
    pub fn all(&self, kind: Kind) -> Vec<Versions<'a>> {
        let namespace = self.release.namespace();
        let objects = self.after.related(kind).into_iter().chain(self.before.related(kind));
        let mut seen = BTreeSet::new();
        let beside =
            objects.filter(|object| object.namespace().may_be(namespace) && seen.insert(object.name()));
        beside.map(|object| self.versions(kind, namespace, object.name())).collect()
    }

    /// How an object is rewritten. `None` unless both sides have it, and in different words.
    pub fn transition(&mut self, versions: Versions<'a>, left_out: LeftOut<'_, 'a>) -> Option<Transition> {
        let (old, new) = versions.old.zip(versions.new).filter(|(old, new)| old.json() != new.json())?;
        let mut shortened = Vec::new();
        let [old_json, new_json] =
            [old, new].map(|version| without(version, left_out(version), &mut shortened));
        let (earlier, later) =
            (Document::parse_to_any_depth(&old_json).ok()?, Document::parse_to_any_depth(&new_json).ok()?);
        let deployer =
            self.settings.owners.deployer_of(new.number()).and_then(|number| self.after.get(number));
        let sender = Sender { manager: self.settings.field_manager, deployer };
        let mut transition = Transition::of(earlier.object(), later.object(), sender);

        // An index into a list that was shortened would point at the wrong item.
        for edit in &mut transition.edits {
            if let Some(list) =
                shortened.iter().filter(|list| edit.is_within(list)).min_by_key(|list| list.len())
            {
                let field = list.trim_start_matches('/').replace('/', ".");
                *edit = FieldEdit { path: list.clone(), field, old: None, new: None };
            }
        }
        if !transition.edits.is_empty()
            && self.updates.iter().all(|(_, known)| known.number() != new.number())
        {
            self.updates.push((old, new));
        }
        Some(transition)
    }

    /// Gives one effect to an object's creation or deletion, and to each edit that `counts`.
    pub fn compare(
        &mut self,
        versions: Versions<'a>,
        effect: Effect,
        left_out: LeftOut<'_, 'a>,
        counts: fn(&FieldEdit) -> bool,
    ) {
        match (versions.old, versions.new) {
            (None, Some(new)) => self.add(new, "", effect, format!("{new} is created")),
            (Some(old), None) => self.add(old, "", effect, format!("{old} is deleted")),
            (_, Some(new)) => {
                let edits = self.transition(versions, left_out).into_iter().flat_map(|found| found.edits);
                edits.filter(counts).for_each(|edit| self.add_edit(new, &edit, effect, ""));
            }
            (None, None) => {}
        }
    }

    /// As [`compare`](Self::compare), for an object of which only the `spec` matters.
    pub fn compare_spec(&mut self, versions: Versions<'a>, effect: Effect) {
        self.compare(versions, effect, &|_| Vec::new(), |edit| edit.is_within("/spec"));
    }

    /// `remark` ends the description, and starts with its own comma.
    pub fn add_edit(&mut self, object: Object, edit: &FieldEdit, effect: Effect, remark: &str) {
        let holder = Some(object).filter(|object| !object.is(self.release.kind()));
        self.add(object, &edit.path, effect, describe(edit, holder) + remark);
    }

    pub fn add(&mut self, object: Object, path: &str, effect: Effect, description: String) {
        let cause = Cause {
            object: object.id(),
            path: path.to_owned(),
            effect: effect.name().to_owned(),
            description,
        };
        if self.causes.last() != Some(&cause) {
            self.causes.push(cause);
        }
    }

    pub fn is_touched(&self) -> bool {
        !self.causes.is_empty()
    }

    pub fn has(&self, effect: Effect) -> bool {
        self.causes.iter().any(|cause| cause.effect == effect.name())
    }

    pub fn causes_in_order(&self) -> Vec<Cause> {
        let with = |effect: Effect| self.causes.iter().filter(move |cause| cause.effect == effect.name());
        Effect::ALL.into_iter().flat_map(with).cloned().collect()
    }
}

/// `object` as JSON, less some fields. The lists that lose an item are added to `shortened`.
fn without(object: Object, fields: Vec<Node>, shortened: &mut Vec<String>) -> String {
    let mut value = object.root().to_value();
    let mut parents = Vec::new();
    for field in fields.into_iter().filter(|field| field.exists()) {
        value.pointer_mut(&field.pointer()).map(Value::take);
        parents.push(field.parent().pointer());
    }
    // Inner ones first, while the indexes on the way to them still hold.
    parents.sort_unstable_by_key(|parent| Reverse(parent.len()));
    parents.dedup();
    for parent in parents {
        match value.pointer_mut(&parent) {
            Some(Value::Object(map)) => map.retain(|_, field| !field.is_null()),
            Some(Value::Array(items)) => {
                items.retain(|item| !item.is_null());
                shortened.push(parent);
            }
            _ => {}
        }
    }
    value.to_string()
}
