//! The progress commands.

mod account;
mod replay;
mod report;
mod status;
mod timeline;
mod watch;
mod why;

use anyhow::Result;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Replay a recording of a release and say whether it stalled
    Progress(replay::Args),
    /// Wait for a release in a pipeline, or abort those that stall
    Watch(watch::Args),
    /// Show why a release is stuck, and what to run next
    Why(why::Args),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Progress(args) => replay::run(args),
            Self::Watch(args) => watch::run(args),
            Self::Why(args) => why::run(args),
        }
    }
}
