//! YAML and JSON text to trees.

pub mod json;
pub mod limits;
pub mod scalar;
pub mod tree;
pub mod yaml;
