//! Policies of your own: components that export `rollguard:policy/validate`.
//!
//! ```no_run
//! use rollguard::Limits;
//! use rollguard::plugin::Plugin;
//! use rollguard::validate::Request;
//!
//! let plugin = Plugin::load("house-rules.wasm".as_ref(), Limits::default())?;
//! let findings = plugin.check(&Request::new(r#"{"apiVersion": "v1", "kind": "Service"}"#))?;
//! # Ok::<(), rollguard::Error>(())
//! ```

pub use rollguard_plugin::Plugin;
