//! YAML and JSON text to trees. It uses nothing else of this crate, so that the fuzzer and the
//! tests can include it.

pub mod json;
pub mod limits;
pub mod scalar;
pub mod tree;
pub mod yaml;
