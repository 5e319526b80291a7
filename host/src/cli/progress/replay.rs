//! `rollguard progress`.

use std::path::PathBuf;

use anyhow::Result;
use rollguard::progress::Phase;
use rollguard_watch::replay::{Release, replay};

use super::{report, timeline};
use crate::cli::{Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines of {"time", "object"}, as `watch --record` writes: files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: Args) -> Result<Outcome> {
    let releases = replay(&args.paths)?;
    let verdicts = || releases.iter().map(|release| &release.outcome.verdict);
    match args.format {
        Format::Json => output::json(&report::document(verdicts()))?,
        Format::Text => {
            let drawn = |release: &Release| {
                report::summary(&release.outcome.verdict) + &timeline::draw(&release.samples)
            };
            output::styled(&releases.iter().map(drawn).collect::<Vec<_>>().join("\n"))?;
        }
    }
    Ok(Outcome::found_if(verdicts().any(|verdict| verdict.phase == Phase::Stalled)))
}
