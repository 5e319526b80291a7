//! Knows what will go wrong in a Kubernetes canary or blue-green release before it does.
//!
//! All judgement runs in a sandboxed WebAssembly component that is built into this crate. A
//! [`Policy`] is a handle to it. Objects go in as JSON text and answers come back as plain structs.
//!
//! ```
//! use rollguard::Policy;
//! use rollguard::validate::Request;
//!
//! let rollout = r#"{
//!     "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "checkout"},
//!     "spec": {"strategy": {"canary": {"steps": [{"setWeight": 120}]}}}
//! }"#;
//! let findings = Policy::new()?.check(&Request::new(rollout))?;
//! assert!(findings.iter().any(|finding| finding.rule == "rollout/set-weight-out-of-range"));
//! # Ok::<(), rollguard::Error>(())
//! ```
//!
//! # Features
//!
//! - `cli` (default) builds the `rollguard` binary. Turn it off when you embed the library.
//! - `plugins` runs other people's policy components, and brings in a compiler and WASI for them.

pub mod drift;
#[cfg(feature = "plugins")]
pub mod plugin;
pub mod progress;
pub mod traffic;
pub mod validate;

mod runtime;
mod types;

pub use runtime::{COMPONENT, Error, Limits, Policy, WIT};
pub use types::{InvalidInput, ObjectId, Setting};
