//! The commands that other programs call: the webhook and the KRM function.

mod krm;
mod webhook;

use anyhow::Result;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the rules as an admission webhook
    Serve(Box<webhook::Args>),
    /// Run `check` as a kustomize or kpt function
    Krm(krm::Args),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Serve(args) => webhook::run(*args),
            Self::Krm(args) => krm::run(&args),
        }
    }
}
