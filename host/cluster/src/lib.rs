//! Reads from a Kubernetes API server.
//!
//! [`Cluster`] serves `--cluster`, and only ever gets and lists. [`Client`] and [`Discovery`] are
//! for the programs that keep running.

mod bulk;
mod client;
mod clock;
mod discovery;
mod error;
mod kubeconfig;
mod reader;
mod search;

pub use client::{Change, Client, Filter, manifest};
pub use clock::Clock;
pub use discovery::{Discovery, Resource};
pub use error::Error;
pub use kubeconfig::{choose_kubeconfig, chosen_kubeconfig};
pub use reader::{Cluster, Query};
