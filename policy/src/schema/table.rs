//! The built-in schemas, which `compile.rs` makes from the generated table.

use serde_json::Value;

use super::{Expected, ListType};
use crate::model::{Kind, same};

include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// A letter in a column of the table.
#[derive(Clone, Copy)]
pub(super) enum Flag {
    Frozen = b'f' as isize,
    Nullable = b'n' as isize,
    /// OpenAPI calls the field required, and the server takes it when it is left out.
    ValidAtZero = b'o' as isize,
    Required = b'q' as isize,
    RetainsKeys = b'r' as isize,
    Status = b's' as isize,
    /// The default counts in a list's key, and is not stored.
    Unwritten = b'u' as isize,
    OmitsZero = b'z' as isize,
}

/// One column of the table, or a part of its type.
pub(crate) struct Type {
    form: Form,
    flags: u32,
    /// JSON, or empty.
    default: &'static str,
    /// JSON Schema keywords, or empty.
    pub(super) limits: &'static str,
    pub(super) is_atomic_map: bool,
    pub(super) is_native: bool,
}

enum Form {
    Plain(Expected),
    Map(&'static Type),
    /// With the fields that tell its items apart, or `=` for a set.
    List(&'static str, &'static Type),
    Struct(&'static Struct),
}

struct Struct {
    name: &'static str,
    fields: &'static [(&'static str, Type)],
}

impl Struct {
    fn field(&self, key: &str) -> Option<&'static Type> {
        self.fields.iter().find(|(name, _)| same(name, key)).map(|(_, field)| field)
    }

    /// The type of the fields that it does not declare, if it keeps those.
    fn rest(&self) -> Option<&'static Type> {
        self.fields.first().filter(|(name, _)| *name == "*").map(|(_, field)| field)
    }
}

/// Whether the table has any version of `kind`.
pub(crate) fn knows(kind: Kind) -> bool {
    versions_of(kind).is_some()
}

fn versions_of(kind: Kind) -> Option<&'static Struct> {
    KINDS.iter().find(|(known, _)| known.is(kind)).map(|(_, versions)| *versions)
}

impl Type {
    pub(super) fn object_meta() -> &'static Self {
        Self::argo_part("metadata").expect("the table has metadata")
    }

    /// A part of Argo Rollouts' kinds that their description leaves to this table, such as `podSpec`.
    pub(super) fn argo_part(name: &str) -> Option<&'static Self> {
        ARGO_PARTS.field(name)
    }

    pub(super) fn of_version(kind: Kind, version: &str) -> Option<&'static Self> {
        versions_of(kind)?.field(version)
    }

    /// The versions of a custom kind seldom merge differently, so any of them stands in for an unknown one.
    pub(super) fn of_kind(kind: Kind, version: &str) -> Option<&'static Self> {
        let any_version = || versions_of(kind)?.fields.first().map(|(_, root)| root);
        Self::of_version(kind, version).or_else(|| any_version().filter(|root| !root.is_native))
    }

    pub(super) fn expected(&self) -> Expected {
        match self.form {
            Form::Plain(expected) => expected,
            Form::Map(_) | Form::Struct(_) => Expected::Map,
            Form::List(..) => Expected::List,
        }
    }

    pub(super) fn field(&'static self, key: &str) -> Option<&'static Self> {
        static ANY: Type = Type {
            form: Form::Plain(Expected::Any),
            flags: 0,
            default: "",
            limits: "",
            is_atomic_map: false,
            is_native: false,
        };
        match self.form {
            Form::Struct(row) => row.field(key).or_else(|| row.rest()),
            Form::Map(values) => Some(values),
            _ => self.is_untyped().then_some(&ANY),
        }
    }

    pub(super) fn item(&self) -> Option<&'static Self> {
        if let Form::List(_, item) = self.form { Some(item) } else { None }
    }

    pub(super) fn declares(&self, key: &str) -> bool {
        matches!(self.form, Form::Struct(row) if row.rest().is_none() || row.field(key).is_some())
    }

    pub(super) fn list_type(&self) -> ListType {
        match self.form {
            Form::List("=", _) => ListType::Set,
            Form::List(keys, _) if !keys.is_empty() => {
                ListType::Keyed(keys.split(',').map(str::to_owned).collect())
            }
            _ => ListType::Atomic,
        }
    }

    pub(super) fn is_untyped(&self) -> bool {
        self.expected() == Expected::Any
    }

    pub(super) fn has(&self, flag: Flag) -> bool {
        self.flags & 1 << (flag as u8 - b'a') != 0
    }

    /// A Go struct that is no pointer is there, empty, when it is left out.
    pub(super) fn is_always_there(&self) -> bool {
        self.is_native && self.default == "{}"
    }

    pub(super) fn struct_name(&self) -> Option<&'static str> {
        if let Form::Struct(row) = self.form { Some(row.name) } else { None }
    }

    pub(super) fn default(&self) -> Option<Value> {
        if self.default.is_empty() { None } else { serde_json::from_str(self.default).ok() }
    }

    pub(super) fn defaults(&self) -> Vec<(&'static str, Value)> {
        let written = self.fields().iter().filter(|(_, field)| !field.has(Flag::Unwritten));
        written.filter_map(|(key, field)| Some((*key, field.default()?))).collect()
    }

    pub(super) fn required(&self) -> Vec<&'static str> {
        self.fields().iter().filter(|(_, field)| field.has(Flag::Required)).map(|(key, _)| *key).collect()
    }

    pub(super) fn fields(&self) -> &'static [(&'static str, Self)] {
        if let Form::Struct(row) = self.form { row.fields } else { &[] }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::model::Document;

    #[test]
    fn every_default_and_limit_is_json() {
        let roots = KINDS.iter().map(|(_, versions)| *versions).chain([ARGO_PARTS]);
        let mut pending = Vec::from_iter(roots.flat_map(|row| row.fields).map(|(_, root)| root));
        let mut seen = BTreeSet::new();
        while let Some(part) = pending.pop() {
            assert_eq!(part.default().is_none(), part.default.is_empty(), "{}", part.default);
            assert!(part.limits.is_empty() || Document::parse(part.limits).is_ok(), "{}", part.limits);
            match part.form {
                Form::Map(inner) | Form::List(_, inner) => pending.push(inner),
                Form::Struct(row) if seen.insert(row.name) => {
                    pending.extend(row.fields.iter().map(|(_, field)| field));
                }
                _ => {}
            }
        }
        assert!(seen.contains("core.v1.Probe"));
    }

    #[test]
    fn only_custom_kinds_lend_a_schema_to_other_versions() {
        assert!(Type::of_kind(Kind::TRAFFIC_SPLIT, "v1alpha1").is_some());
        assert!(Type::of_kind(Kind::HPA, "v2").is_some_and(|root| root.is_native));
        assert!(Type::of_kind(Kind::HPA, "v2beta1").is_none());
    }
}
