//! `rollguard preview`.

mod json;
mod markdown;
mod text;
mod words;

use std::path::PathBuf;

use anyhow::{Result, bail};
use rollguard::check::Checker;
use rollguard::validate::Severity;
use rollguard::{Limits, Policy};
use rollguard_engine::Live;
use rollguard_engine::config::FailOn;
use rollguard_engine::preview::Preview;
use rollguard_engine::report::skip_in_words;
use rollguard_manifests::{Change, read_with};

use super::bar::with_bar;
use super::options::{LiveArgs, PolicyArgs, ReadingArgs};
use super::{Outcome, check, output};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Compare with the merge base of this Git revision, such as origin/main
    #[arg(long, value_name = "GIT-REF", conflicts_with_all = ["live", "cluster"])]
    base: Option<String>,

    /// The namespace of objects that name none
    #[arg(short, long)]
    namespace: Option<String>,

    /// How to print the preview
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The least severity of a new finding that gives exit status 1 [default: error]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,

    #[command(flatten)]
    reading: ReadingArgs,

    #[command(flatten)]
    policy: PolicyArgs,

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
    /// A comment for a pull request
    Markdown,
    /// The new findings, as GitHub Actions annotations
    Github,
    /// The new findings, as a GitLab Code Quality report
    Gitlab,
    /// The new findings, as SARIF 2.1.0
    Sarif,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut config = args.policy.config()?;
    let mut live = args.live.open()?;
    config.namespace = args.namespace.or(live.as_ref().and_then(Live::default_namespace).map(str::to_owned));
    config.field_manager = args.field_manager;
    args.reading.add_to(&mut config)?;
    let failing: Severity = args.fail_on.or(config.fail_on).unwrap_or_default().into();
    let policy = Policy::new()?;
    let checker = Checker::on(policy.clone(), &config, Limits::default())?;

    let preview = with_bar(&config, |options| match (&args.base, &mut live) {
        (Some(base), _) => Preview::of_change(&policy, &checker, Change::since(base, &args.paths, options)?),
        (None, Some(live)) => Preview::of_apply(&policy, &checker, read_with(&args.paths, options), live),
        (None, None) => {
            bail!("there is nothing to compare with: give `--base GIT-REF`, `--live PATH` or `--cluster`")
        }
    })?;
    let (report, namespace) = (&preview.report, config.namespace.as_deref());
    output::live_notes(live.as_ref());
    if matches!(args.format, Format::Json | Format::Gitlab | Format::Sarif) {
        report.skipped.iter().for_each(|skip| output::note(&skip_in_words(skip)));
    }
    let outcome = output::failures(&report.errors).max(Outcome::found_if(report.fails_at(failing)));
    let as_check = |format| check::print(format, report, &checker, namespace, failing);
    match args.format {
        Format::Text => text::print(&preview)?,
        Format::Json => output::json(&json::report(&preview, namespace))?,
        Format::Markdown => output::verbatim(&markdown::comment(&preview))?,
        Format::Github => as_check(check::Format::Github)?,
        Format::Gitlab => as_check(check::Format::Gitlab)?,
        Format::Sarif => as_check(check::Format::Sarif)?,
    }
    Ok(outcome)
}
