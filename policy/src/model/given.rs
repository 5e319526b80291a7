//! The objects of one call.

use super::compare::{hash, same};
use super::{Document, Kind, Named, Namespace, Node, Object};

/// A subject and the objects given with it, to be looked up by name or kind.
pub struct Given<'a> {
    /// The subject, then the related objects.
    objects: Vec<(Kind<'a>, Object<'a>)>,
    /// The hash of each name with its place in `objects`, sorted.
    by_name: Vec<(u32, usize)>,
}

impl<'a> Given<'a> {
    /// The first of `documents` is the subject.
    pub fn new(documents: &'a [Document<'a>]) -> Self {
        let objects = documents.iter().map(Document::object);
        let mut by_name: Vec<_> = objects.clone().map(|object| hash(object.name())).zip(0..).collect();
        by_name.sort_unstable();
        Self { by_name, objects: objects.map(|object| (object.kind(), object)).collect() }
    }

    /// The object with that [`Object::number`].
    pub fn numbered(&self, number: u32) -> Object<'a> {
        self.objects[number as usize].1
    }

    /// As [`Self::numbered`], for a number that a caller gave.
    pub fn get(&self, number: u32) -> Option<Object<'a>> {
        Some(self.objects.get(number as usize)?.1)
    }

    pub fn subject_kind(&self) -> Kind<'a> {
        self.objects[0].0
    }

    pub fn subject(&self) -> Object<'a> {
        self.objects[0].1
    }

    /// The object of that kind and name, if it was given.
    pub fn find(&self, kind: Kind, namespace: Namespace, name: &str) -> Option<Object<'a>> {
        let wanted = hash(name);
        let from_first = &self.by_name[self.by_name.partition_point(|(given, _)| *given < wanted)..];
        let named =
            from_first.iter().take_while(|(given, _)| *given == wanted).map(|(_, at)| self.objects[*at]);
        named
            .filter(|(given, object)| {
                given.is(kind) && same(object.name(), name) && object.namespace().may_be(namespace)
            })
            .map(|(_, object)| object)
            .min_by_key(|object| object.namespace().0 != namespace.0)
    }

    pub fn find_named(&self, named: Named) -> Option<Object<'a>> {
        self.find(named.kind, named.namespace, named.name)
    }

    /// The object that `field` names, in the namespace of the object that holds the field.
    pub fn named_by(&self, kind: Kind, field: Node) -> Option<Object<'a>> {
        self.find(kind, field.object().namespace(), field.text()?)
    }

    /// Every related object of a kind, whichever reference brought it.
    pub fn related(&self, kind: Kind) -> Vec<Object<'a>> {
        let of_kind = self.objects[1..].iter().filter(|(given, _)| given.is(kind));
        of_kind.map(|(_, object)| *object).collect()
    }
}
