//! The built policy component, and the Rust types that its WIT gives.
//!
//! `scripts/build-component` writes the files beside this crate's manifest.

pub mod bindings;
pub mod codegen;

mod conveniences;

/// The WebAssembly component, for hosts in other languages.
pub const COMPONENT: &[u8] = include_bytes!("../policy.wasm");

/// The WIT package that [`COMPONENT`] implements.
pub const WIT: &str = include_str!("../policy.wit");
