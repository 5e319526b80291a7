//! A cursor into a document.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZero;

use super::compare::{fingerprint, first_dot};
use super::document::{Entry, MOST_COPIED_LEVELS, Value};
use super::{Document, Object};
use crate::collect::Collect;

/// A field of an object, which may be missing.
///
/// As in Kubernetes, `null` counts as missing.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) document: &'a Document<'a>,
    /// This field, or its deepest ancestor that is present.
    pub(super) index: u32,
    /// The first key that was not found below `index`.
    missing: Option<&'a str>,
}

impl<'a> Node<'a> {
    pub(super) fn root(document: &'a Document<'a>) -> Self {
        Self::at_index(document, 0)
    }

    pub(super) fn at_index(document: &'a Document<'a>, index: u32) -> Self {
        Self { document, index, missing: None }
    }

    /// The object that this field is part of.
    pub fn object(self) -> Object<'a> {
        Object(Self::root(self.document))
    }

    /// The field `key` of this map.
    #[inline(always)]
    pub fn get(self, key: &'a str) -> Self {
        // Inlined, a key's fingerprint is a constant, and the cursor need not pass through memory.
        if self.missing.is_some() {
            return self;
        }
        match self.document.field(self.index, fingerprint(key), key) {
            Some(index) => Self { index: index.get(), ..self },
            None => Self { missing: Some(key), ..self },
        }
    }

    /// The field at a dotted path, such as `spec.template.metadata`.
    #[inline(never)]
    pub fn at(self, path: &'a str) -> Self {
        let (mut node, mut rest) = (self, Some(path));
        // Most paths that rules try end early, at a feature that is not in use.
        while let (Some(path), None) = (rest, node.missing) {
            let (key, after) =
                first_dot(path).and_then(|dot| path.split_at_checked(dot)).unwrap_or((path, ""));
            match node.index_of(key) {
                Some(index) => node.index = index,
                None => node.missing = Some(key),
            }
            rest = after.strip_prefix('.');
        }
        node
    }

    /// The field `key` if this map has it, even as `null`.
    #[inline(never)]
    pub fn find(self, key: &str) -> Option<Self> {
        Some(Self { index: self.index_of(key)?, ..self })
    }

    /// As [`get`](Self::get), the way Go's `encoding/json` reads a key: the last in any letter case.
    pub fn get_ignoring_case(self, key: &'a str) -> Self {
        let found = self.fields().filter(|(written, _)| written.eq_ignore_ascii_case(key)).last();
        found.map_or(self.get(key), |(_, field)| field)
    }

    /// The items of this list; none if it is not a list.
    #[inline(never)]
    pub fn items(self) -> Children<'a> {
        self.children_if(matches!(self.value(), Value::List))
    }

    /// The keys and fields of this map; none if it is not a map.
    #[inline(never)]
    pub fn fields(self) -> Fields<'a> {
        Fields(self.children_if(matches!(self.value(), Value::Map { .. })))
    }

    pub fn exists(self) -> bool {
        !matches!(self.value(), Value::Null)
    }

    /// This field, unless it is missing.
    pub fn present(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    pub fn is_map(self) -> bool {
        matches!(self.value(), Value::Map { .. })
    }

    pub fn is_list(self) -> bool {
        matches!(self.value(), Value::List)
    }

    /// Whether there is nothing inside: true of anything but a map or list with contents.
    pub fn is_empty(self) -> bool {
        self.missing.is_some() || self.entry().end == self.index + 1
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    pub fn bool(self) -> Option<bool> {
        match self.value() {
            Value::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub fn int(self) -> Option<i64> {
        match self.value() {
            Value::Int(value) => Some(*value),
            _ => None,
        }
    }

    /// Any number, whole or not.
    pub fn number(self) -> Option<f64> {
        match self.value() {
            Value::Int(value) => Some(*value as f64),
            Value::Float(value) => Some(*value),
            _ => None,
        }
    }

    /// A string, which may be empty.
    #[inline(never)]
    pub fn str(self) -> Option<&'a str> {
        match self.value() {
            Value::Text(text) => Some(self.document.text(*text)),
            _ => None,
        }
    }

    /// A string that is not empty. Go's types cannot tell an empty string from a missing one.
    #[inline(never)]
    pub fn text(self) -> Option<&'a str> {
        self.str().filter(|text| !text.is_empty())
    }

    /// This field's key in its map.
    pub fn key(self) -> Option<&'a str> {
        let is_field = || self.index != 0 && self.parent().is_map();
        self.missing.or_else(|| is_field().then(|| self.document.text(self.entry().key)))
    }

    /// This item's position in its list.
    pub fn index(self) -> Option<usize> {
        (self.missing.is_none() && self.parent().is_list()).then(|| self.entry().mark as usize)
    }

    /// The nearest enclosing map or list that is present; the root is its own parent.
    pub fn parent(self) -> Self {
        let index = if self.missing.is_some() { self.index } else { self.entry().parent };
        Self { index, missing: None, ..self }
    }

    /// The JSON Pointer of this field, or of the first missing field on the way to it.
    pub fn pointer(self) -> String {
        let (mut way, mut node) = (Vec::new(), self);
        while node.index != 0 || node.missing.is_some() {
            way.push(node);
            node = node.parent();
        }
        let mut pointer = String::new();
        for node in way.into_iter().rev() {
            pointer.push('/');
            match node.key() {
                Some(key) => pointer.push_str(&escape_key(key)),
                None => pointer.push_str(&node.index().unwrap_or_default().to_string()),
            }
        }
        pointer
    }

    /// Whether both cursors are at the same field of the same object.
    pub fn is(self, other: Node) -> bool {
        std::ptr::addr_eq(self.document, other.document)
            && self.index == other.index
            && self.missing == other.missing
    }

    /// An owned copy, for code that builds or compares whole values. It is whole unless the object
    /// [is too deep](Object::is_too_deep_to_copy).
    pub fn to_value(self) -> serde_json::Value {
        self.copy(MOST_COPIED_LEVELS)
    }

    fn copy(self, levels: u32) -> serde_json::Value {
        match *self.value() {
            Value::Bool(value) => value.into(),
            Value::Int(value) => value.into(),
            Value::Float(value) => value.into(),
            Value::Text(text) => self.document.text(text).into(),
            Value::List if levels > 0 => self.items().map(|item| item.copy(levels - 1)).collect(),
            Value::Map { .. } if levels > 0 => {
                self.fields().map(|(key, field)| (key, field.copy(levels - 1))).into_object()
            }
            _ => serde_json::Value::Null,
        }
    }

    #[inline(always)]
    fn index_of(self, key: &str) -> Option<u32> {
        let field = self.document.field_inline(self.index, fingerprint(key), key);
        field.filter(|_| self.missing.is_none()).map(NonZero::get)
    }

    #[inline(always)]
    fn entry(self) -> &'a Entry<'a> {
        self.document.entries.get(self.index as usize).unwrap_or(&Entry::NOTHING)
    }

    #[inline(always)]
    fn value(self) -> &'a Value<'a> {
        if self.missing.is_some() { &Value::Null } else { &self.entry().value }
    }

    fn children_if(self, is_wanted: bool) -> Children<'a> {
        let end = if is_wanted { self.entry().end } else { 0 };
        Children { document: self.document, next: self.index + 1, end }
    }
}

/// The values directly inside a list or a map.
#[derive(Clone)]
pub struct Children<'a> {
    document: &'a Document<'a>,
    next: u32,
    end: u32,
}

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        let child = (self.next < self.end).then_some(Node::at_index(self.document, self.next))?;
        self.next = child.entry().end;
        Some(child)
    }
}

/// The keys and fields of a map.
#[derive(Clone)]
pub struct Fields<'a>(Children<'a>);

impl<'a> Iterator for Fields<'a> {
    type Item = (&'a str, Node<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|field| (field.document.text(field.entry().key), field))
    }
}

/// A string as it is, anything else as JSON.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.str() {
            Some(text) => f.write_str(text),
            None => self.to_value().fmt(f),
        }
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={self}", self.pointer())
    }
}

/// A map key as one part of a JSON Pointer.
pub fn escape_key(key: &str) -> Cow<'_, str> {
    if key.contains(['~', '/']) { key.replace('~', "~0").replace('/', "~1").into() } else { key.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON: &str = r#"{"a":{"b/c":[1,{"d":"x\n"},null]},"n":10.0,"z":null}"#;

    #[test]
    fn fields_know_their_paths() {
        let document = Document::parse(JSON).unwrap();
        let root = document.object().root();
        let item = root.at("a.b/c").items().nth(1).unwrap();
        assert_eq!(item.get("d").str(), Some("x\n"));
        assert_eq!(item.get("d").pointer(), "/a/b~1c/1/d");
        assert_eq!(root.at("a.nothing.deeper").pointer(), "/a/nothing");
        assert_eq!(root.pointer(), "");
    }

    #[test]
    fn wrong_types_and_nulls_read_as_missing() {
        let document = Document::parse(JSON).unwrap();
        let root = document.object().root();
        assert!(!root.get("z").exists() && root.find("z").is_some());
        assert!(!root.at("n.a").exists() && !root.at("nothing.a").exists());
        assert_eq!(root.get("a").items().count(), 0);
        assert_eq!(root.get("n").int(), Some(10));
        assert_eq!(root.get("a").to_string(), r#"{"b/c":[1,{"d":"x\n"},null]}"#);
    }

    #[test]
    fn only_a_whole_json_map_is_an_object() {
        for json in ["", "[]", "{} {}", r#"{"a":"#] {
            assert!(Document::parse(json).is_err(), "{json}");
        }
    }
}
