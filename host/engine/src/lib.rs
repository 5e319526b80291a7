//! Runs objects through the policies. Every command takes the same way:
//! objects → [`resolver`] → component → [`report`].

pub mod admission;
pub mod check;
pub mod config;
pub mod controllers;
pub mod diff;
pub mod fix;
pub mod krm;
pub mod preview;
pub mod report;
pub mod resolver;
pub mod traffic;
pub mod upgrade;
pub mod why;

mod blame;
mod live;

pub use live::Live;
pub use rollguard_cluster::{choose_kubeconfig, chosen_kubeconfig};
