//! `rollguard diff`.

mod json;
mod text;

use anyhow::{Context, Result};
use rollguard::Policy;
use rollguard::check::Config;
use rollguard::drift::Status;
use rollguard_engine::diff::{Compared, compare};

use super::options::{InputArgs, LiveArgs};
use super::{Outcome, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what applying manifests would change, without false drift
    Diff(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The manager that will apply the manifests [default: each object's only applier]
    #[arg(long, value_name = "NAME")]
    field_manager: Option<String>,

    /// Also say why each other difference from the live object is not a change
    #[arg(long)]
    explain: bool,

    /// How to print the differences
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
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let Self::Diff(args) = self;
        let mut live = args
            .live
            .open()?
            .context("there is nothing to compare with: give `--live PATH` or `--cluster`")?;
        let mut config = Config::default();
        config.namespace = args.input.default_namespace(Some(&live));
        config.field_manager = args.field_manager;
        let (manifests, reading) = args.input.read()?;
        let (compared, comparing) =
            output::answered(compare(&Policy::new()?, &manifests, &mut live, &config)?);
        output::live_notes(Some(&live));

        match args.format {
            Format::Text => output::styled(&text::report(&compared, args.explain))?,
            Format::Json => output::json(&json::report(&compared)?)?,
        }
        let differs = compared.iter().any(|object| object.comparison.status != Status::InSync);
        Ok(Outcome::found_if(differs).max(reading).max(comparing))
    }
}
