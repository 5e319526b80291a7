//! Follows releases in a cluster, and reports or aborts those that stall.
//!
//! ```no_run
#![doc = include_str!("../examples/watch.rs")]
//! ```

pub use rollguard_watch::{End, Kind, Named, Observer, Options, Watched, run};
