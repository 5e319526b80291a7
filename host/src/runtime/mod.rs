//! Loads the component, limits it and calls it.

pub(crate) mod bindings;
pub(crate) mod codegen;
pub(crate) mod limits;

mod address_space;
mod code;
mod error;
mod policy;

pub use error::Error;
pub use limits::Limits;
pub use policy::Policy;

/// The WebAssembly component, for hosts in other languages.
pub const COMPONENT: &[u8] = include_bytes!("../../component/policy.wasm");

/// The WIT package that [`COMPONENT`] implements.
pub const WIT: &str = include_str!("../../component/policy.wit");
