//! Schemas read from a CustomResourceDefinition.

use serde_json::Value;

use super::{Expected, ListType};
use crate::model::{Kind, Node, Object};

/// Part of an `openAPIV3Schema`.
#[derive(Clone, Copy)]
pub(crate) struct Type<'a> {
    /// Missing below a field that preserves unknown fields.
    pub(super) node: Node<'a>,
    is_root: bool,
}

/// The schema that `crd` gives that version of `kind`, and whether it has a status subresource.
pub(super) fn root<'a>(crd: Object<'a>, kind: Kind, version: &str) -> Option<(Type<'a>, bool)> {
    if Kind::new(crd.at("spec.group").str()?, crd.at("spec.names.kind").str()?) != kind {
        return None;
    }
    let version = crd.at("spec.versions").items().find(|item| item.get("name").str() == Some(version))?;
    let node = version.at("schema.openAPIV3Schema").present()?;
    Some((Type { node, is_root: true }, version.at("subresources.status").exists()))
}

impl<'a> Type<'a> {
    fn nested(node: Node<'a>) -> Self {
        Self { node, is_root: false }
    }

    /// Whether this is a whole object, whose metadata the server treats as that of any other.
    pub(super) fn is_resource(self) -> bool {
        self.is_root || self.node.get("x-kubernetes-embedded-resource").is_true()
    }

    pub(super) fn field(self, key: &str) -> Self {
        Self::nested(self.node.get("properties").find(key).unwrap_or(self.node.get("additionalProperties")))
    }

    pub(super) fn expected(self) -> Expected {
        match (self.node.get("type").str(), self.node.get("format").str()) {
            _ if self.node.get("x-kubernetes-int-or-string").is_true() => Expected::IntOrText,
            (Some("array"), _) => Expected::List,
            (Some("boolean"), _) => Expected::Bool,
            (Some("integer"), Some("int32")) => Expected::Int32,
            (Some("integer"), _) => Expected::Int64,
            (Some("number"), _) => Expected::Number,
            (Some("object"), _) => Expected::Map,
            (Some("string"), Some("date-time")) => Expected::Time,
            (Some("string"), _) => Expected::Text,
            _ => Expected::Any,
        }
    }

    /// Whether the server stores a field of this name.
    pub(super) fn keeps(self, key: &str) -> bool {
        self.declares(key)
            || self.node.get("additionalProperties").exists()
            || self.node.get("x-kubernetes-preserve-unknown-fields").is_true()
            || (self.is_resource() && matches!(key, "apiVersion" | "kind"))
    }

    pub(super) fn item(self) -> Self {
        Self::nested(self.node.get("items"))
    }

    pub(super) fn declares(self, key: &str) -> bool {
        self.node.get("properties").find(key).is_some() || (key == "metadata" && self.is_resource())
    }

    pub(super) fn list_type(self) -> ListType {
        match self.node.get("x-kubernetes-list-type").str() {
            Some("set") => ListType::Set,
            Some("map") => {
                let keys = self.node.get("x-kubernetes-list-map-keys").items();
                ListType::Keyed(keys.filter_map(Node::str).map(str::to_owned).collect())
            }
            _ => ListType::Atomic,
        }
    }

    pub(super) fn is_atomic_map(self) -> bool {
        self.node.get("x-kubernetes-map-type").str() == Some("atomic")
    }

    pub(super) fn is_nullable(self) -> Option<bool> {
        self.node.get("type").exists().then(|| self.node.get("nullable").is_true())
    }

    pub(super) fn default(self) -> Option<Value> {
        self.node.get("default").present().map(Node::to_value)
    }

    pub(super) fn defaults(self) -> Vec<(&'a str, Value)> {
        let fields = self.node.get("properties").fields();
        fields.filter_map(|(key, node)| Some((key, Self::nested(node).default()?))).collect()
    }

    pub(super) fn required(self) -> Vec<&'a str> {
        self.node.get("required").items().filter_map(Node::str).collect()
    }

    pub(super) fn validations(self) -> impl Iterator<Item = Node<'a>> {
        self.node.get("x-kubernetes-validations").items()
    }
}
