//! Follows releases, in a cluster or from a recording, and asks the policy whether each is stuck.

pub mod replay;

mod actions;
mod board;
mod follower;
mod inventory;
mod live;
mod recording;
mod saved;
mod sources;
mod teller;

pub use live::{End, Options, Watched, run};
pub use sources::{Kind, Named};
pub use teller::Observer;
