//! `rollguard plan`.

pub mod json;
pub mod table;

use anyhow::Result;

use super::Wanted;
use crate::cli::options::{InputArgs, LiveArgs};
use crate::cli::{Outcome, output};
use rollguard_engine::traffic::{Call, FLAGGER_CANARY, ROLLOUT};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Plan for this many pods instead of the number in the manifests
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(..=i64::from(i32::MAX)))]
    replicas: Option<u32>,

    /// How to print the plan
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    live: LiveArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For a pull request
    Markdown,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let kinds = &[ROLLOUT, FLAGGER_CANARY];
    let subjects = Wanted {
        input: &args.input,
        live: &args.live,
        kinds,
        prefer_live: false,
        setting: ("replicas", args.replicas),
    };
    let (releases, outcome) = subjects
        .ask(|Call { policy, subject, related, settings }| policy.plan(subject, related, settings))?;
    match args.format {
        Format::Text => output::styled(&releases.iter().map(table::text).collect::<Vec<_>>().join("\n"))?,
        Format::Markdown => {
            output::verbatim(&releases.iter().map(table::markdown).collect::<Vec<_>>().join("\n"))?
        }
        Format::Json => output::json(&json::report(&releases))?,
    }
    Ok(outcome)
}
