//! What each release of Argo Rollouts does. A rule asks for a [`Behaviour`] by name, and never
//! compares version numbers.
//!
//! The release in which a field first appeared is beside that field, in the schema.

pub(crate) mod chart;

mod argo;
mod table;
mod version;

pub use argo::Behaviour;
pub use version::ArgoVersion;
pub(crate) use version::numbers;
