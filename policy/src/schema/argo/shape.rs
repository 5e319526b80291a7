//! The terms in which fields are described.

use crate::releases::ArgoVersion;

/// What a field holds.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// Not looked into.
    Any,
    Bool,
    Int32,
    Int64,
    IntOrText,
    Text,
    /// A string that is of no use when empty.
    Name,
    Time,
    List(&'static Shape),
    /// A map whose keys the user chooses.
    Map(&'static Shape),
    Struct(&'static [Field]),
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: &'static str,
    pub shape: Shape,
    /// What refuses an object that lacks it.
    pub required_by: Option<Enforcer>,
    /// The release in which it first appeared, unless every release has it.
    pub since: Option<ArgoVersion>,
    pub(super) storage: Storage,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Enforcer {
    ApiServer,
    Controller,
}

/// How the API server treats a field in an apply.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    /// A map merges by key, and a list is replaced whole.
    Plain,
    /// A string with this default.
    Defaulted(&'static str),
    /// A map that is replaced whole.
    Atomic,
    /// An atomic map that must not change.
    Frozen,
    /// As this column of the generated table says.
    Generated(&'static str),
}

pub(crate) const fn field(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, required_by: None, since: None, storage: Storage::Plain }
}

/// A field that the CRD requires.
pub(crate) const fn required(name: &'static str, shape: Shape) -> Field {
    Field { required_by: Some(Enforcer::ApiServer), ..field(name, shape) }
}

/// A field that the CRD leaves open and the controller cannot do without.
pub(crate) const fn needed(name: &'static str, shape: Shape) -> Field {
    Field { required_by: Some(Enforcer::Controller), ..field(name, shape) }
}

impl Field {
    pub const fn since(self, major: u32, minor: u32) -> Self {
        Self { since: Some(ArgoVersion(major, minor, 0)), ..self }
    }

    pub(super) const fn defaulting_to(self, text: &'static str) -> Self {
        Self { storage: Storage::Defaulted(text), ..self }
    }

    pub(super) const fn atomic(self) -> Self {
        Self { storage: Storage::Atomic, ..self }
    }

    pub(super) const fn frozen(self) -> Self {
        Self { storage: Storage::Frozen, ..self }
    }

    pub(super) const fn generated(self, column: &'static str) -> Self {
        Self { storage: Storage::Generated(column), ..self }
    }
}
