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
//! - `cli` (default) builds the `rollguard` binary, and turns on all the rest. Turn it off when you
//!   embed the library.
//! - `plugins` runs other people's policy components, and brings in a compiler and WASI for them.
//! - `check` reads files and repositories, and checks their objects together.
//! - `serve` is the admission webhook.
//! - `watch` follows releases in a cluster.

#[cfg(feature = "check")]
pub mod check;
#[cfg(feature = "check")]
pub mod manifests;
#[cfg(feature = "plugins")]
pub mod plugin;
#[cfg(feature = "serve")]
pub mod serve;
#[cfg(feature = "watch")]
pub mod watch;

pub use rollguard_runtime::{COMPONENT, Error, InvalidInput, Limits, ObjectId, Policy, Setting, WIT};
pub use rollguard_runtime::{
    admission, argo_plugin, catalog, change, controllers, drift, progress, traffic, upgrade, validate,
};
