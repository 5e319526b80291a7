//! The traffic commands.

mod canary;
mod index;
mod plan;
mod shell;
mod subjects;
mod weights;

use anyhow::Result;

use super::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the traffic split and replica counts that are right for each Rollout now
    Weights(weights::Args),
    /// Show a whole release, step by step, before it starts
    Plan(plan::Args),
    /// Run a canary from a pipeline, with plain Deployments and no controller
    #[command(subcommand)]
    Canary(canary::Phase),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Weights(args) => weights::run(&args),
            Self::Plan(args) => plan::run(&args),
            Self::Canary(phase) => canary::run(&phase),
        }
    }
}

/// Such as `25%` or `33.3%`. A share that is not nothing or everything never looks as if it were.
fn percent(value: f64) -> String {
    let rounded = (value * 10.0).round() / 10.0;
    match rounded {
        0.0 if value > 0.0 => "<0.1%".to_owned(),
        100.0 if value < 100.0 => ">99.9%".to_owned(),
        _ => format!("{rounded}%"),
    }
}
