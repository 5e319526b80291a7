//! `rollguard diff`.

mod json;
mod text;

use std::sync::Arc;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rollguard::Policy;
use rollguard::drift::{Comparison, Request, Status};

use super::options::{self, InputArgs, LiveArgs};
use super::{Outcome, output};
use crate::input::{Definitions, Manifest, blame};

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

/// A manifest, and what applying it would do.
struct Compared<'a> {
    manifest: &'a Manifest,
    comparison: Comparison,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let Self::Diff(args) = self;
        let mut live = args
            .live
            .open()?
            .context("there is nothing to compare with: give `--live PATH` or `--cluster`")?;
        let namespace = args.input.default_namespace(Some(&live));
        let settings = options::settings([
            ("namespace", namespace.as_deref()),
            ("field-manager", args.field_manager.as_deref()),
        ]);
        let (manifests, reading) = args.input.read();
        let versions = live.versions_of(&manifests, namespace.as_deref())?;
        let existing: Vec<_> = versions.iter().flatten().map(|manifest| &manifest.id).collect();
        let definitions = Definitions::among(live.definitions(&existing)?.iter().chain(&manifests));

        let policy = Policy::new()?;
        let compare = |manifest: &Manifest, version: Option<&Arc<Manifest>>| {
            let definition = version.and_then(|version| definitions.of(&version.id));
            let request = Request {
                related: definition.map(|definition| definition.json.clone()).into_iter().collect(),
                settings: settings.clone(),
                ..Request::new(&manifest.json, version.map(|version| version.json.clone()))
            };
            policy.diff(&request).map_err(|error| blame(error, manifest, &[]))
        };
        let results = manifests.par_iter().zip(&versions).map(|(manifest, version)| {
            compare(manifest, version.as_ref()).map(|comparison| Compared { manifest, comparison })
        });
        let (errors, compared): (Vec<_>, Vec<_>) = results.partition_map(Into::into);

        match args.format {
            Format::Text => output::styled(&text::report(&compared, args.explain))?,
            Format::Json => output::json(&json::report(&compared)?)?,
        }
        let differs = compared.iter().any(|object| object.comparison.status != Status::InSync);
        Ok(Outcome::found_if(differs).max(reading).max(output::failures(&errors)))
    }
}
