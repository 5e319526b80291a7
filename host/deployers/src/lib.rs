//! What Argo CD and Flux compute before they render. Nothing here does I/O, and all input is untrusted.

pub mod application_set;
mod build_environment;
mod patterns;
mod post_build;

pub use build_environment::expand_build_environment;
pub use patterns::matches_directory_pattern;
pub use post_build::substitute;
