//! What a schema says of the values that the API server accepts.

use super::argo::{self, Field};
use super::table::{self, Flag};
use super::{Schema, crd};
use crate::model::{Document, Node, Object};

/// The type of a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expected {
    Any,
    Bool,
    Int32,
    Int64,
    Number,
    IntOrText,
    Text,
    Time,
    Quantity,
    Base64,
    List,
    Map,
}

impl<'a> Schema<'a> {
    /// The schema that one of `crds` gives this version of the object's kind.
    pub fn defined(object: Object, crds: &[Object<'a>]) -> Option<Self> {
        let root = crds.iter().find_map(|crd| crd::root(*crd, object.kind(), object.version()));
        root.map(|(root, _)| Self::Custom(root))
    }

    /// Our own schema for this version of the object's kind.
    pub fn built_in(object: Object) -> Option<Self> {
        match argo::stored::root(object.kind()) {
            Some((root, _)) => Some(root),
            None => table::Type::of_version(object.kind(), object.version()).map(Self::BuiltIn),
        }
    }

    /// A pod's spec as Go decodes it, which is stricter than the CRDs that embed one.
    pub fn pod_spec() -> Self {
        Self::BuiltIn(&table::POD_SPEC)
    }

    /// Whether it is the user's own CRD, and so cannot be out of date.
    pub fn is_users_own(self) -> bool {
        matches!(self, Self::Custom(_))
    }

    pub fn expected(self) -> Expected {
        match self {
            Self::BuiltIn(built_in) => built_in.expected(),
            Self::Argo(argo) => argo.expected(),
            Self::Custom(custom) => custom.expected(),
            Self::Inferred(_) | Self::Unknown => Expected::Any,
        }
    }

    /// The names of the fields of this struct.
    pub fn field_names(self) -> Vec<&'a str> {
        match self {
            Self::BuiltIn(built_in) => built_in.fields().iter().map(|(key, _)| *key).collect(),
            Self::Argo(argo) => argo.fields().iter().map(|field| field.name).collect(),
            Self::Custom(custom) => custom.node.get("properties").fields().map(|(key, _)| key).collect(),
            Self::Inferred(_) | Self::Unknown => Vec::new(),
        }
    }

    /// As [`field`](Self::field), unless the server refuses or drops that key.
    pub(super) fn known_field(self, key: &str) -> Option<Self> {
        match self {
            Self::BuiltIn(built_in) => built_in.field(key).map(Self::BuiltIn),
            Self::Argo(argo) if argo.is_untyped() => Some(Self::Unknown),
            Self::Argo(argo) => argo.field(key),
            Self::Custom(custom) if !custom.keeps(key) => None,
            _ => Some(self.field(key)),
        }
    }

    /// The field of that name, if only some releases of Argo Rollouts have it.
    pub(super) fn recent_field(self, key: &str) -> Option<&'static Field> {
        let Self::Argo(argo) = self else { return None };
        argo::find(argo.fields(), key).filter(|field| field.since.is_some())
    }

    /// Visits each field that must be set, with `true`. With `false` it visits each struct that may be left
    /// out, but whose own fields are required all the same.
    pub(super) fn for_each_needed(self, visit: &mut dyn FnMut(&'a str, Self, bool)) {
        match self {
            Self::BuiltIn(built_in) => {
                for (key, field) in built_in.fields() {
                    let is_required = field.has(Flag::Required) && !field.has(Flag::ValidAtZero);
                    // The default of a Go field is most often just its zero.
                    if is_required && (built_in.is_native || field.default().is_none()) {
                        visit(key, Self::BuiltIn(field), true);
                    } else if field.is_always_there() {
                        visit(key, Self::BuiltIn(field), false);
                    }
                }
            }
            Self::Argo(argo) => {
                for field in argo.fields().iter().filter(|field| field.required_by.is_some()) {
                    visit(field.name, self.field(field.name), true);
                }
            }
            _ => {
                for key in self.required().into_iter().filter(|key| self.field(key).default().is_none()) {
                    visit(key, self.field(key), true);
                }
            }
        }
    }

    /// Whether an empty string counts as no value.
    pub(super) fn refuses_empty(self) -> bool {
        self.is_native() || matches!(self, Self::Argo(argo) if argo.is_name())
    }

    /// Calls `read` with the JSON Schema keywords that limit this value, if there may be any.
    pub(super) fn with_limits(self, read: impl FnOnce(Node)) {
        match self {
            Self::BuiltIn(built_in) if !built_in.limits.is_empty() => {
                if let Ok(limits) = Document::parse(built_in.limits) {
                    read(limits.object().root());
                }
            }
            Self::Custom(custom) => read(custom.node),
            _ => {}
        }
    }
}
