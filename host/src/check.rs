//! Checks objects together, each with those that it refers to.
//!
//! ```no_run
#![doc = include_str!("../examples/check.rs")]
//! ```

pub use rollguard_engine::check::{Checker, Diagnostic, Place, Report};
pub use rollguard_engine::config::Config;
pub use rollguard_engine::resolver::Resolver;
