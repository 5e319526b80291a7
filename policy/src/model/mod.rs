//! Typed views of the objects that the policy reads.
//!
//! A view is a copyable cursor into a parsed [`Document`]. No view fails on a field that is missing
//! or of the wrong type, and every field knows its own path, so a rule can point at what it read.

pub mod analysis;
pub mod argocd;
pub mod autoscaler;
pub mod configuration;
pub mod deployer;
pub mod duration;
pub mod flagger;
pub mod flux;
pub mod generated;
pub mod hook;
pub mod pod_spec;
pub mod quantity;
pub mod rollout;
pub mod running;
pub mod selecting;
pub mod selector;

mod compare;
mod document;
mod given;
mod kind;
mod named;
mod node;
mod object;
mod parser;

pub(crate) use compare::{same, same_text};
pub use document::Document;
pub use given::Given;
pub use kind::{Kind, Resource};
pub use named::Named;
pub use node::{Node, escape_key};
pub use object::{Namespace, Object};
