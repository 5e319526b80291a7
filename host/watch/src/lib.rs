//! Follows releases, in a cluster or from a recording, and asks the policy whether each is stuck.

pub mod replay;

mod actions;
mod board;
mod follower;
mod inventory;
mod item;
mod kind;
mod live;
mod recording;
mod release;
mod saved;
mod sources;
mod teller;

pub use kind::{Kind, Named};
pub use live::{End, Options, Watched, run};
pub use teller::Observer;
