//! What every Kubernetes object has.

use std::fmt;

use super::document::MOST_COPIED_LEVELS;
use super::{Kind, Node, same};
use crate::api::ObjectId;

/// An object of any kind.
#[derive(Clone, Copy, Debug)]
pub struct Object<'a>(pub(super) Node<'a>);

impl<'a> Object<'a> {
    pub fn root(self) -> Node<'a> {
        self.0
    }

    /// The field at a dotted path, such as `spec.template.metadata`.
    pub fn at(self, path: &'a str) -> Node<'a> {
        self.0.at(path)
    }

    pub fn metadata(self) -> Node<'a> {
        self.0.get("metadata")
    }

    pub fn spec(self) -> Node<'a> {
        self.0.get("spec")
    }

    pub fn status(self) -> Node<'a> {
        self.0.get("status")
    }

    pub fn api_version(self) -> &'a str {
        self.0.get("apiVersion").str().unwrap_or_default()
    }

    /// The `v1` of `apps/v1`.
    pub fn version(self) -> &'a str {
        self.api_version().rsplit('/').next().unwrap_or_default()
    }

    pub fn kind(self) -> Kind<'a> {
        let document = self.0.document;
        Kind::new(document.text(document.landmarks.group), document.text(document.landmarks.kind))
    }

    #[inline(never)]
    pub fn is(self, kind: Kind) -> bool {
        self.kind().is(kind)
    }

    pub fn name(self) -> &'a str {
        self.0.document.text(self.0.document.landmarks.name)
    }

    pub fn namespace(self) -> Namespace<'a> {
        let document = self.0.document;
        let written = Some(document.text(document.landmarks.namespace)).filter(|name| !name.is_empty());
        Namespace(written.or(document.default_namespace))
    }

    pub fn label(self, key: &'a str) -> Node<'a> {
        self.metadata().get("labels").get(key)
    }

    pub fn annotation(self, key: &'a str) -> Node<'a> {
        self.metadata().get("annotations").get(key)
    }

    /// Whether this could be the object of that kind and name.
    pub fn is_named(self, kind: Kind, namespace: Namespace, name: &str) -> bool {
        self.name() == name && self.is(kind) && self.namespace().may_be(namespace)
    }

    /// Also by its fields, since a Secret with a mistaken `apiVersion` or `kind` is no less secret.
    pub fn is_secret(self) -> bool {
        let (kind, root) = (self.kind(), self.root());
        kind.name.eq_ignore_ascii_case(Kind::SECRET.name)
            || root.get("stringData").exists()
            || root.get("data").exists() && kind.group.is_empty() && kind != Kind::CONFIG_MAP
    }

    /// Whether it was read from a cluster, and so may hold what a controller wrote.
    pub fn is_live(self) -> bool {
        self.0.document.landmarks.is_live
    }

    /// Whether [`Node::to_value`] would leave out its deepest values.
    pub fn is_too_deep_to_copy(self) -> bool {
        self.0.document.levels > MOST_COPIED_LEVELS
    }

    /// The text that the object was parsed from.
    pub fn json(self) -> &'a str {
        self.0.document.json
    }

    /// The number by which answers refer to the object.
    pub fn number(self) -> u32 {
        self.0.document.number
    }

    pub fn id(self) -> ObjectId {
        ObjectId {
            api_version: self.api_version().to_owned(),
            kind: self.kind().name.to_owned(),
            namespace: self.namespace().0.map(str::to_owned),
            name: self.name().to_owned(),
        }
    }
}

/// Such as "Service `checkout`".
impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} `{}`", self.kind().name, self.name())
    }
}

/// A namespace, or `None` when a manifest leaves it to whoever applies it.
///
/// There is no `==`: a caller must choose what an unknown namespace means.
#[derive(Clone, Copy, Debug)]
pub struct Namespace<'a>(pub Option<&'a str>);

impl<'a> Namespace<'a> {
    /// For cluster-scoped objects, and for look-ups across namespaces.
    pub const ANY: Self = Self(None);

    /// False only when both are known and differ.
    pub fn may_be(self, other: Namespace) -> bool {
        self.0.zip(other.0).is_none_or(|(a, b)| same(a, b))
    }

    /// The namespace that `field` names, or else this one.
    pub fn unless_named_by(self, field: Node<'a>) -> Self {
        Self(field.text().or(self.0))
    }
}
