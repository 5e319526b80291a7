//! `rollguard check`.

use anyhow::Result;
use rollguard::Policy;
use rollguard::validate::Severity;

use super::options::{self, InputArgs, LiveArgs};
use super::{Outcome, output};
use crate::check::{self, Checker};
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// The Argo Rollouts release in use, or `none` under another controller [default: 1.9]
    #[arg(long, value_name = "X.Y|none")]
    argo_version: Option<String>,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    live: LiveArgs,

    /// The manager that will apply the manifests [default: each object's only applier]
    #[arg(long, value_name = "NAME")]
    field_manager: Option<String>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut live = args.live.open()?;
    let namespace = args.input.default_namespace(live.as_ref());
    let settings = options::settings([
        ("argo-version", args.argo_version.as_deref()),
        ("namespace", namespace.as_deref()),
        ("field-manager", args.field_manager.as_deref()),
    ]);
    let checker = Checker::new(Policy::new()?, settings)?;
    let (manifests, reading) = args.input.read();
    let checked = check::all(&checker, &manifests, live.as_mut())?;

    match args.format {
        Format::Text => {
            output::verbatim(&report::text(&checked.diagnostics, manifests.len(), output::has_colour()))?;
        }
        Format::Json => output::json(&report::json(&checked.diagnostics, namespace.as_deref()))?,
    }
    let found = checked.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    Ok(Outcome::found_if(found).max(reading).max(output::failures(&checked.errors)))
}
