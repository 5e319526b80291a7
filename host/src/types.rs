//! Conveniences on the types that the interfaces share.

pub use crate::runtime::bindings::rollguard::policy::types::{InvalidInput, ObjectId, Setting};

impl ObjectId {
    /// The API group; empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }
}

impl Setting {
    /// A setting with this name and value.
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}
