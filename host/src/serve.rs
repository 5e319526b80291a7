//! The admission webhook, which also answers OPA, Gatekeeper and Kyverno.
//!
//! ```no_run
#![doc = include_str!("../examples/serve.rs")]
//! ```

pub use rollguard_serve::{Enforce, OnError, Options, Source, TlsFiles, WatchedKind, run};
