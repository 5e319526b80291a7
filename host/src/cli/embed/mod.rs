//! The embed commands.

use anyhow::Result;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {}
    }
}
