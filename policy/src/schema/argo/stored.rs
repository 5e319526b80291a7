//! The description as a [`Schema`].

use serde_json::Value;

use super::shape::{Enforcer, Storage};
use super::{Field, KINDS, Shape, find};
use crate::model::Kind;
use crate::schema::{Expected, Schema, table};

/// The schema of one value.
#[derive(Clone, Copy)]
pub(crate) struct Type {
    shape: Shape,
    storage: Storage,
}

/// The schema of one of Argo Rollouts' kinds, and whether it has a status subresource.
pub(in crate::schema) fn root(kind: Kind) -> Option<(Schema<'static>, bool)> {
    KINDS.contains(&kind).then(|| (plain(super::root(kind)), kind == Kind::ROLLOUT))
}

pub(crate) fn plain(shape: Shape) -> Schema<'static> {
    Schema::Argo(Type { shape, storage: Storage::Plain })
}

fn of_field(field: &Field) -> Option<Schema<'static>> {
    match field.storage {
        Storage::Generated(column) => table::Type::argo_part(column).map(Schema::BuiltIn),
        storage => Some(Schema::Argo(Type { shape: field.shape, storage })),
    }
}

impl Type {
    pub(in crate::schema) fn field(self, key: &str) -> Option<Schema<'static>> {
        match self.shape {
            Shape::Struct(fields) => of_field(find(fields, key)?),
            _ if self.is_untyped() => Some(plain(self.shape)),
            Shape::Map(value) => Some(plain(*value)),
            _ => None,
        }
    }

    pub(in crate::schema) fn item(self) -> Option<Schema<'static>> {
        let Shape::List(item) = self.shape else { return None };
        Some(plain(*item))
    }

    pub(in crate::schema) fn expected(self) -> Expected {
        match self.shape {
            Shape::Any => Expected::Any,
            Shape::Bool => Expected::Bool,
            Shape::Int32 => Expected::Int32,
            Shape::Int64 => Expected::Int64,
            Shape::IntOrText => Expected::IntOrText,
            Shape::Text | Shape::Name => Expected::Text,
            Shape::Time => Expected::Time,
            Shape::List(_) => Expected::List,
            Shape::Map(_) | Shape::Struct(_) => Expected::Map,
        }
    }

    pub(in crate::schema) fn is_name(self) -> bool {
        matches!(self.shape, Shape::Name)
    }

    pub(in crate::schema) fn is_struct(self) -> bool {
        matches!(self.shape, Shape::Struct(_))
    }

    pub(in crate::schema) fn is_untyped(self) -> bool {
        matches!(self.shape, Shape::Map(Shape::Any))
    }

    pub(in crate::schema) fn is_atomic_map(self) -> bool {
        matches!(self.storage, Storage::Atomic | Storage::Frozen)
    }

    pub(in crate::schema) fn is_frozen(self) -> bool {
        self.storage == Storage::Frozen
    }

    pub(in crate::schema) fn default(self) -> Option<Value> {
        let Storage::Defaulted(text) = self.storage else { return None };
        Some(text.into())
    }

    pub(in crate::schema) fn defaults(self) -> Vec<(&'static str, Value)> {
        let default = |&Field { name, shape, storage, .. }| Some((name, Self { shape, storage }.default()?));
        self.fields().iter().filter_map(default).collect()
    }

    /// In order of name, as a CRD has them.
    pub(in crate::schema) fn required(self) -> Vec<&'static str> {
        let required = self.fields().iter().filter(|field| field.required_by == Some(Enforcer::ApiServer));
        let mut names = Vec::from_iter(required.map(|field| field.name));
        names.sort_unstable();
        names
    }

    pub(in crate::schema) fn fields(self) -> &'static [Field] {
        if let Shape::Struct(fields) = self.shape { fields } else { &[] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_generated_part_is_in_the_table() {
        let mut pending = Vec::from_iter(KINDS.iter().map(|kind| super::super::root(*kind)));
        while let Some(shape) = pending.pop() {
            match shape {
                Shape::List(inner) | Shape::Map(inner) => pending.push(*inner),
                Shape::Struct(fields) => {
                    for field in fields {
                        let is_generated = matches!(field.storage, Storage::Generated(_));
                        assert!(!is_generated || of_field(field).is_some(), "{}", field.name);
                        pending.push(field.shape);
                    }
                }
                _ => {}
            }
        }
    }
}
