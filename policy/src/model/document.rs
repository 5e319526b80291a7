//! JSON text parsed into one flat list, which borrows its strings from the text.
//!
//! Parsing is most of the cost of a call, and this form needs one allocation for a whole object.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{Kind, Node, Object};
use crate::api::InvalidInput;

/// One parsed object.
#[derive(Debug)]
pub struct Document<'a> {
    /// Every value in document order, so that a container is followed by its contents.
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) identity: Identity<'a>,
    pub(super) json: &'a str,
    pub(super) number: u32,
    pub(super) default_namespace: Option<&'a str>,
}

/// The fields that every rule asks for, found once. A missing one is empty.
#[derive(Debug, Default)]
pub(super) struct Identity<'a> {
    pub group: Cow<'a, str>,
    pub kind: Cow<'a, str>,
    pub namespace: Cow<'a, str>,
    pub name: Cow<'a, str>,
}

#[derive(Debug)]
pub(super) struct Entry<'a> {
    pub key: Key<'a>,
    pub value: Value<'a>,
    pub parent: u32,
    /// The index after this entry's contents, where its next sibling is.
    pub end: u32,
}

#[derive(Debug)]
pub(super) enum Key<'a> {
    Name(Cow<'a, str>),
    Index(u32),
}

#[derive(Debug, PartialEq)]
pub(super) enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Cow<'a, str>),
    List,
    Map,
}

impl<'a> Document<'a> {
    pub fn parse(json: &'a str) -> Result<Self, InvalidInput> {
        // Manifests average a value in every 20 bytes, but one long string can be megabytes.
        let mut entries = Vec::with_capacity((json.len() / 16).min(4096) + 8);
        let mut parser = serde_json::Deserializer::from_str(json);
        let root = Append { entries: &mut entries, key: Key::Index(0), parent: 0 };
        root.deserialize(&mut parser)
            .and_then(|()| parser.end())
            .map_err(|error| InvalidInput::new(format!("an object is not valid JSON: {error}")))?;
        if entries[0].value != Value::Map {
            return Err(InvalidInput::new("expected a Kubernetes object, found other JSON"));
        }
        let document =
            Self { entries, identity: Identity::default(), json, number: 0, default_namespace: None };
        Ok(Self { identity: document.identify(), ..document })
    }

    fn identify(&self) -> Identity<'a> {
        let root = Node::root(self);
        let text = |path| match root.at(path).present().map(|field| &self.entries[field.index as usize].value)
        {
            Some(Value::Text(text)) => text.clone(),
            _ => Cow::default(),
        };
        let group_length = Kind::of(root).group.len();
        let group = match text("apiVersion") {
            Cow::Borrowed(api_version) => api_version[..group_length].into(),
            Cow::Owned(api_version) => api_version[..group_length].to_owned().into(),
        };
        Identity {
            group,
            kind: text("kind"),
            namespace: text("metadata.namespace"),
            name: text("metadata.name"),
        }
    }

    /// Parses a list of objects, numbering them from 0.
    pub fn parse_all(objects: &'a [String], namespace: Option<&'a str>) -> Result<Vec<Self>, InvalidInput> {
        let numbered = objects.iter().zip(0..);
        numbered
            .map(|(json, number)| Ok(Self::parse(json)?.in_namespace(namespace).numbered(number)))
            .collect()
    }

    /// Sets the namespace that the object is in if it names none.
    pub fn in_namespace(self, default_namespace: Option<&'a str>) -> Self {
        Self { default_namespace, ..self }
    }

    /// Sets the number by which answers refer to the object.
    pub fn numbered(self, number: u32) -> Self {
        Self { number, ..self }
    }

    pub fn object(&self) -> Object<'_> {
        Node::root(self).object()
    }
}

/// Appends the next value and all of its contents.
struct Append<'e, 'a> {
    entries: &'e mut Vec<Entry<'a>>,
    key: Key<'a>,
    parent: u32,
}

impl<'e, 'a> Append<'e, 'a> {
    fn push(self, value: Value<'a>) -> (&'e mut Vec<Entry<'a>>, u32) {
        let index = self.entries.len() as u32;
        self.entries.push(Entry { key: self.key, value, parent: self.parent, end: index + 1 });
        (self.entries, index)
    }

    fn scalar<E>(self, value: Value<'a>) -> Result<(), E> {
        self.push(value);
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for Append<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Append<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.scalar(Value::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.scalar(Value::Bool(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.scalar(Value::Int(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.scalar(i64::try_from(value).map_or(Value::Float(value as f64), Value::Int))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        // kubectl sends `10.0` as `10`.
        let whole = value as i64;
        let exact = whole as f64 == value && whole != i64::MAX;
        self.scalar(if exact { Value::Int(whole) } else { Value::Float(value) })
    }

    fn visit_borrowed_str<E: Error>(self, value: &'a str) -> Result<(), E> {
        self.scalar(Value::Text(value.into()))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.scalar(Value::Text(value.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        let (entries, parent) = self.push(Value::List);
        for key in (0..).map(Key::Index) {
            if items.next_element_seed(Append { entries, key, parent })?.is_none() {
                break;
            }
        }
        entries[parent as usize].end = entries.len() as u32;
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut fields: A) -> Result<(), A::Error> {
        #[derive(serde::Deserialize)]
        struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

        let (entries, parent) = self.push(Value::Map);
        while let Some(Name(name)) = fields.next_key()? {
            let key = Key::Name(name);
            fields.next_value_seed(Append { entries, key, parent })?;
        }
        entries[parent as usize].end = entries.len() as u32;
        Ok(())
    }
}
