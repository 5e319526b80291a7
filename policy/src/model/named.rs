//! References by name.

use super::{Kind, Namespace, Node, Object};

/// An object that a field names.
#[derive(Clone, Copy, Debug)]
pub struct Named<'a> {
    pub kind: Kind<'a>,
    pub namespace: Namespace<'a>,
    pub name: &'a str,
    pub field: Node<'a>,
}

impl<'a> Named<'a> {
    /// In the namespace of the object that holds the field.
    pub fn by(kind: Kind<'a>, field: Node<'a>) -> Option<Self> {
        Some(Self { kind, namespace: field.object().namespace(), name: field.text()?, field })
    }

    /// Whether this could be `object`.
    pub fn is(self, object: Object) -> bool {
        object.is_named(self.kind, self.namespace, self.name)
    }
}
