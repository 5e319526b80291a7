//! One object as a flat list of values, which borrows its strings from the JSON text.

use std::num::NonZero;

use super::compare::{bit_of, same};
use super::{Kind, Node, Object, parser};
use crate::api::InvalidInput;

/// The deepest nesting that may be copied into a `serde_json::Value`, which is walked by recursion.
pub(super) const MOST_COPIED_LEVELS: u32 = 120;

/// One parsed object.
#[derive(Debug, Default)]
pub struct Document<'a> {
    /// Every value in document order, so that a container is followed by its contents.
    pub(super) entries: Vec<Entry<'a>>,
    /// The strings that were written with escapes.
    pub(super) unescaped: Vec<String>,
    /// For each large map, the indexes of its fields in order of key.
    pub(super) sorted_fields: Vec<Vec<u32>>,
    pub(super) levels: u32,
    pub(super) landmarks: Landmarks<'a>,
    pub(super) json: &'a str,
    pub(super) number: u32,
    pub(super) default_namespace: Option<&'a str>,
}

/// What nearly every rule asks for, found once. A missing string is empty.
#[derive(Debug, Default)]
pub(super) struct Landmarks<'a> {
    pub group: Text<'a>,
    pub kind: Text<'a>,
    pub namespace: Text<'a>,
    pub name: Text<'a>,
    pub is_live: bool,
    /// The index of a Rollout's canary strategy.
    pub canary: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry<'a> {
    /// Empty in a list.
    pub key: Text<'a>,
    /// In a map, the fingerprint of the key; in a list, the item's position.
    pub mark: u32,
    pub parent: u32,
    /// The index after this entry's contents, where its next sibling is.
    pub end: u32,
    pub value: Value<'a>,
}

impl Entry<'_> {
    /// Stands in for an index out of range, which spares every reader the code for a panic.
    pub const NOTHING: Self =
        Self { key: Text::Written(""), mark: 0, parent: 0, end: u32::MAX, value: Value::Null };
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Text<'a>),
    List,
    Map {
        /// The [`bit_of`] each key's fingerprint.
        marks: u32,
        /// A large one has a place in `sorted_fields`.
        sorted: Option<u32>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Text<'a> {
    Written(&'a str),
    /// A place in `unescaped`.
    Unescaped(u32),
}

impl Default for Text<'_> {
    fn default() -> Self {
        Self::Written("")
    }
}

impl<'a> Document<'a> {
    /// Parses an object that may be copied, compared and written out whole.
    pub fn parse(json: &'a str) -> Result<Self, InvalidInput> {
        let document = Self::parse_to_any_depth(json)?;
        if document.object().is_too_deep_to_copy() {
            let message =
                format!("values are nested more than {MOST_COPIED_LEVELS} deep, which only `check` can read");
            return Err(InvalidInput::at(document.object().root(), message));
        }
        Ok(document)
    }

    /// Parses an object that will only be looked into. What is too deep to copy is left out.
    pub fn parse_to_any_depth(json: &'a str) -> Result<Self, InvalidInput> {
        let mut document = Self { json, ..Self::default() };
        parser::fill(&mut document)
            .map_err(|error| InvalidInput::new(format!("an object is not valid JSON: {error}")))?;
        if !document.object().root().is_map() {
            return Err(InvalidInput::new("expected a Kubernetes object, found other JSON"));
        }
        document.find_landmarks();
        Ok(document)
    }

    fn find_landmarks(&mut self) {
        let root = Node::root(self);
        let text = |field: Node| match field.present().map(|field| self.entries[field.index as usize].value) {
            Some(Value::Text(text)) => text,
            _ => Text::default(),
        };
        let (kind, metadata) = (Kind::of(root), root.get("metadata"));
        let canary = (kind == Kind::ROLLOUT).then(|| root.at("spec.strategy.canary"));
        let mut landmarks = Landmarks {
            group: text(root.get("apiVersion")),
            kind: text(root.get("kind")),
            namespace: text(metadata.get("namespace")),
            name: text(metadata.get("name")),
            is_live: ["uid", "resourceVersion", "creationTimestamp"]
                .iter()
                .any(|key| metadata.get(key).exists()),
            canary: canary.filter(|canary| canary.is_map()).map(|canary| canary.index),
        };
        landmarks.group = match landmarks.group {
            Text::Written(api_version) => Text::Written(&api_version[..kind.group.len()]),
            Text::Unescaped(_) => self.keep(kind.group.to_owned()),
        };
        self.landmarks = landmarks;
    }

    /// Parses a list of objects, numbering them from 0.
    pub fn parse_all(objects: &'a [String], namespace: Option<&'a str>) -> Result<Vec<Self>, InvalidInput> {
        let mut documents = Vec::with_capacity(objects.len());
        for (json, number) in objects.iter().zip(0..) {
            documents.push(Self::parse(json)?.in_namespace(namespace).numbered(number));
        }
        Ok(documents)
    }

    /// Sets the namespace that the object is in if it names none.
    pub fn in_namespace(self, default_namespace: Option<&'a str>) -> Self {
        Self { default_namespace, ..self }
    }

    /// Sets the number by which answers refer to the object.
    pub fn numbered(self, number: u32) -> Self {
        Self { number, ..self }
    }

    /// Gives the items of the list at a JSON Pointer the places that they had in a longer one.
    pub(crate) fn with_places(mut self, list: &str, places: &[u32]) -> Self {
        let list = list.split('/').skip(1).try_fold(Node::root(&self), |node, key| match key.parse() {
            Ok(index) => node.items().nth(index),
            Err(_) => node.find(key),
        });
        let items = Vec::from_iter(list.into_iter().flat_map(Node::items).map(|item| item.index));
        for (item, place) in items.into_iter().zip(places) {
            self.entries[item as usize].mark = *place;
        }
        self
    }

    pub fn object(&self) -> Object<'_> {
        Node::root(self).object()
    }

    /// The index of the field `key`, whose fingerprint is `mark`, if the entry at `map` is a map that has it.
    #[inline(never)]
    pub(super) fn field(&self, map: u32, mark: u32, key: &str) -> Option<NonZero<u32>> {
        self.field_inline(map, mark, key)
    }

    #[inline(always)]
    pub(super) fn field_inline(&self, map: u32, mark: u32, key: &str) -> Option<NonZero<u32>> {
        let &Entry { value: Value::Map { marks, sorted }, end, .. } = self.entries.get(map as usize)? else {
            return None;
        };
        // Most fields that rules ask for are not there.
        if marks & bit_of(mark) == 0 {
            return None;
        }
        if let Some(sorted) = sorted {
            return self.search(sorted, key);
        }
        let mut index = map + 1;
        while index < end {
            let entry = self.entries.get(index as usize)?;
            if entry.mark == mark && same(self.text(entry.key), key) {
                return NonZero::new(index);
            }
            index = entry.end;
        }
        None
    }

    #[cold]
    fn search(&self, sorted: u32, key: &str) -> Option<NonZero<u32>> {
        let fields = &self.sorted_fields[sorted as usize];
        let key_at = |index: &u32| self.text(self.entries[*index as usize].key);
        let first = fields.get(fields.partition_point(|index| key_at(index) < key))?;
        NonZero::new(*first).filter(|_| key_at(first) == key)
    }

    #[inline(always)]
    pub(super) fn text(&self, text: Text<'a>) -> &str {
        match text {
            Text::Written(text) => text,
            Text::Unescaped(place) => self.unescaped.get(place as usize).map_or("", String::as_str),
        }
    }

    pub(super) fn keep(&mut self, text: String) -> Text<'a> {
        self.unescaped.push(text);
        Text::Unescaped(self.unescaped.len() as u32 - 1)
    }
}
