//! A cursor into a document.

use std::borrow::Cow;
use std::fmt;

use super::document::{Entry, Key, Value};
use super::{Document, Object};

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
        Self { document, index: 0, missing: None }
    }

    /// The object that this field is part of.
    pub fn object(self) -> Object<'a> {
        Object(Self::root(self.document))
    }

    /// The field `key` of this map.
    pub fn get(self, key: &'a str) -> Self {
        self.find(key).unwrap_or(Self { missing: self.missing.or(Some(key)), ..self })
    }

    /// The field at a dotted path, such as `spec.template.metadata`.
    pub fn at(self, path: &'a str) -> Self {
        let (mut node, mut rest) = (self, path);
        // Most paths that rules try end early, at a feature that is not in use.
        while node.missing.is_none() {
            let Some(dot) = rest.bytes().position(|byte| byte == b'.') else { return node.get(rest) };
            (node, rest) = (node.get(&rest[..dot]), &rest[dot + 1..]);
        }
        node
    }

    /// The field `key` if this map has it, even as `null`.
    pub fn find(self, key: &str) -> Option<Self> {
        let entries = &self.document.entries;
        let end = if self.missing.is_some() { 0 } else { self.entry().end };
        let mut index = self.index + 1;
        while index < end {
            let entry = &entries[index as usize];
            if matches!(&entry.key, Key::Name(name) if name == key) {
                return Some(Self { index, ..self });
            }
            index = entry.end;
        }
        None
    }

    /// The items of this list; none if it is not a list.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.index().is_some())
    }

    /// The keys and fields of this map; none if it is not a map.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        self.children().filter_map(|child| Some((child.key()?, child)))
    }

    pub fn exists(self) -> bool {
        *self.value() != Value::Null
    }

    /// This field, unless it is missing.
    pub fn present(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    pub fn is_map(self) -> bool {
        *self.value() == Value::Map
    }

    pub fn is_list(self) -> bool {
        *self.value() == Value::List
    }

    /// Whether there is nothing inside: true of anything but a map or list with contents.
    pub fn is_empty(self) -> bool {
        self.children().next().is_none()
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
    pub fn str(self) -> Option<&'a str> {
        match self.value() {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A string that is not empty. Go's types cannot tell an empty string from a missing one.
    pub fn text(self) -> Option<&'a str> {
        self.str().filter(|text| !text.is_empty())
    }

    /// This field's key in its map.
    pub fn key(self) -> Option<&'a str> {
        match &self.entry().key {
            _ if self.missing.is_some() => self.missing,
            Key::Name(name) => Some(name),
            Key::Index(_) => None,
        }
    }

    /// This item's position in its list.
    pub fn index(self) -> Option<usize> {
        match self.entry().key {
            Key::Index(index) if self.missing.is_none() && self.index != 0 => Some(index as usize),
            _ => None,
        }
    }

    /// The nearest enclosing map or list that is present; the root is its own parent.
    pub fn parent(self) -> Self {
        let index = if self.missing.is_some() { self.index } else { self.entry().parent };
        Self { index, missing: None, ..self }
    }

    /// The JSON Pointer of this field, or of the first missing field on the way to it.
    pub fn pointer(self) -> String {
        if self.index == 0 && self.missing.is_none() {
            return String::new();
        }
        let mut pointer = self.parent().pointer();
        pointer.push('/');
        match self.key() {
            Some(key) => pointer.push_str(&escape_key(key)),
            None => pointer.push_str(&self.index().unwrap_or_default().to_string()),
        }
        pointer
    }

    /// Whether both cursors are at the same field of the same object.
    pub fn is(self, other: Node) -> bool {
        std::ptr::addr_eq(self.document, other.document)
            && self.index == other.index
            && self.missing == other.missing
    }

    /// An owned copy, for code that builds or compares whole values.
    pub fn to_value(self) -> serde_json::Value {
        match self.value() {
            Value::Null => serde_json::Value::Null,
            Value::Bool(value) => (*value).into(),
            Value::Int(value) => (*value).into(),
            Value::Float(value) => (*value).into(),
            Value::Text(text) => text.as_ref().into(),
            Value::List => self.items().map(Self::to_value).collect(),
            Value::Map => self.fields().map(|(key, field)| (key, field.to_value())).collect(),
        }
    }

    fn entry(self) -> &'a Entry<'a> {
        &self.document.entries[self.index as usize]
    }

    fn value(self) -> &'a Value<'a> {
        if self.missing.is_some() { &Value::Null } else { &self.entry().value }
    }

    fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = if self.missing.is_some() { 0 } else { self.entry().end };
        let mut next = self.index + 1;
        std::iter::from_fn(move || {
            let child = (next < end).then_some(Self { index: next, ..self })?;
            next = child.entry().end;
            Some(child)
        })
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
