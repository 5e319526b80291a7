//! The types of the WIT package, generated from `wit/`.

#[allow(unsafe_code, clippy::all)]
pub(crate) mod generated {
    wit_bindgen::generate!({
        path: "../wit",
        world: "policy",
        additional_derives: [PartialEq],
        default_bindings_module: "crate::api::generated",
    });
}

pub use generated::exports::rollguard::policy::*;
pub use generated::rollguard::policy::types::{InvalidInput, ObjectId, Setting};

impl InvalidInput {
    /// A refusal that no one field is to blame for.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), object: None, path: String::new() }
    }

    /// A refusal that points at a field, so that the host can name its file and line.
    pub fn at(field: crate::model::Node, message: impl Into<String>) -> Self {
        Self { message: message.into(), object: Some(field.object().id()), path: field.pointer() }
    }
}
