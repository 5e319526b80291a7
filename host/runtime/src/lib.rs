//! The wasmtime host: it loads the policy component, limits it and calls it.
//!
//! It reads no file and knows nothing of Kubernetes. Start at [`Policy`], whose methods stand in the
//! module of each WIT interface.

pub mod address_space;
pub mod admission;
pub mod argo_plugin;
pub mod catalog;
pub mod change;
pub mod controllers;
pub mod drift;
pub mod limits;
pub mod progress;
pub mod traffic;
pub mod upgrade;
pub mod validate;

mod code;
mod error;
mod policy;
mod sandbox;

pub use rollguard_component::bindings::types::{InvalidInput, ObjectId, Setting};
pub use rollguard_component::{COMPONENT, WIT};

pub use error::Error;
pub use limits::Limits;
pub use policy::Policy;
