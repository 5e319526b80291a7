//! The commands that other programs call: the webhook and the KRM function.

mod krm;
mod webhook;

use anyhow::Result;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the admission webhook, which also answers OPA, Gatekeeper and Kyverno
    Serve(Box<webhook::Args>),
    /// Check a ResourceList on standard input, as a function for kustomize or kpt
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
