//! The commands and their flags.

pub mod options;
pub mod output;

mod bar;
mod check;
mod component;
mod diff;
mod help;
mod preview;
mod progress;
mod rules;
mod serve;
mod subjects;
mod traffic;
mod upgrade;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Finds what will go wrong in a Kubernetes canary or blue-green release before it does.
#[derive(Parser)]
#[command(version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find what will be rejected, stall or misroute
    Check(check::Args),
    /// Show what a pull request will do to each release
    Preview(preview::Args),
    /// Find the Rollouts that an upgrade of Argo Rollouts will break
    Upgrade(upgrade::Args),
    /// List the rules of `check`
    Rules(rules::ListArgs),
    /// Explain a rule, with a bad and a good example
    Explain(rules::ExplainArgs),
    #[command(flatten)]
    Traffic(traffic::Command),
    #[command(flatten)]
    Diff(diff::Command),
    #[command(flatten)]
    Progress(progress::Command),
    #[command(flatten)]
    Serve(serve::Command),
    #[command(flatten)]
    Component(component::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// How a command ended. Of two outcomes, the greater is the one to exit with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Clean = 0,
    /// An error finding, a difference or a stall.
    Found = 1,
    /// Some of the job could not be done, and standard error says why.
    Failed = 2,
}

impl Outcome {
    pub fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Clean }
    }
}

fn program() -> clap::Command {
    help::with_examples(Cli::command())
}

pub fn run() -> ExitCode {
    // clap gives help as an error, so a run that does its job never writes the examples.
    let cli =
        Cli::try_parse().unwrap_or_else(|error| program().try_get_matches().err().unwrap_or(error).exit());
    let result = match cli.command {
        Command::Check(args) => check::run(args),
        Command::Preview(args) => preview::run(args),
        Command::Upgrade(args) => upgrade::run(args),
        Command::Rules(args) => rules::list(args),
        Command::Explain(args) => rules::explain(args),
        Command::Completions { shell } => completions(shell),
        Command::Traffic(command) => command.run(),
        Command::Diff(command) => command.run(),
        Command::Progress(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Component(command) => command.run(),
    };
    ExitCode::from(result.unwrap_or_else(|error| output::failures(&[error])) as u8)
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "rollguard", &mut script);
    output::verbatim(&String::from_utf8(script)?)?;
    Ok(Outcome::Clean)
}
