//! `rollguard check`.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use rollguard::check::{Checker, Diagnostic, Report};
use rollguard::validate::Severity;
use rollguard_engine::config::FailOn;
use rollguard_engine::fix::Repairs;
use rollguard_engine::report::counted;
use rollguard_engine::{Live, report};
use rollguard_manifests::Manifests;

use super::options::{InputArgs, LiveArgs, PolicyArgs};
use super::{Outcome, output};

/// Fewer objects than this take too little time for a progress bar to be read.
const OBJECTS_WORTH_A_BAR: usize = 20_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The least severity that gives exit status 1 [default: error]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,

    /// Repair, in place, the findings that have one safe answer
    #[arg(long)]
    fix: bool,

    /// With --fix, print the changes and write nothing
    #[arg(long, requires = "fix", conflicts_with = "format")]
    diff: bool,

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
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// A GitLab Code Quality report
    Gitlab,
    /// Azure Pipelines log issues
    Azure,
    /// JUnit XML
    Junit,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut config = args.policy.config()?;
    let mut live = args.live.open()?;
    config.namespace = args.input.default_namespace(live.as_ref());
    config.field_manager = args.field_manager;
    let checker = Checker::new(&config)?;
    let failing: Severity = args.fail_on.or(config.fail_on).unwrap_or_default().into();

    let (mut manifests, mut outcome) = args.input.read_or(Outcome::found_if(failing == Severity::Note));
    let mut repairs = Repairs::default();
    let mut check = |manifests: &Manifests| judge(&checker, manifests, &mut live);
    let checked = if args.fix { repairs.make(&mut manifests, check)? } else { check(&manifests)? };
    output::live_notes(live.as_ref());

    if args.diff {
        output::styled(&repairs.diff())?;
        outcome = outcome.max(Outcome::found_if(repairs.count() > 0));
    } else {
        let unsaved = repairs.save();
        print(
            args.format,
            &checked.diagnostics,
            manifests.len(),
            &checker,
            config.namespace.as_deref(),
            failing,
        )?;
        outcome = outcome.max(output::failures(&unsaved));
    }
    if args.fix {
        let verb = if args.diff { "would repair" } else { "repaired" };
        output::note(&format!("{verb} {}", counted(repairs.count(), "finding")));
    }
    // The process is about to end, which frees them sooner.
    std::mem::forget(manifests);
    let found = checked.diagnostics.iter().any(|diagnostic| diagnostic.severity >= failing);
    Ok(outcome.max(Outcome::found_if(found)).max(output::failures(&checked.errors)))
}

fn judge(checker: &Checker, manifests: &Manifests, live: &mut Option<Live>) -> Result<Report> {
    if manifests.len() < OBJECTS_WORTH_A_BAR {
        return checker.check_over(manifests, live.as_mut(), &|| ());
    }
    // It draws nothing unless standard error is a terminal.
    let bar = ProgressBar::new(manifests.len() as u64);
    bar.set_style(ProgressStyle::with_template("Checking {bar:40} {human_pos} of {human_len} objects")?);
    let checked = checker.check_over(manifests, live.as_mut(), &|| bar.inc(1));
    bar.finish_and_clear();
    checked
}

fn print(
    format: Format,
    found: &[Diagnostic],
    objects: usize,
    checker: &Checker,
    namespace: Option<&str>,
    failing: Severity,
) -> Result<()> {
    match format {
        Format::Text => output::verbatim(&report::text(found, objects, output::has_colour())),
        Format::Json => output::json(&report::json(found, namespace)),
        Format::Sarif => output::json(&report::sarif(found, &checker.rules()?)),
        Format::Github => output::verbatim(&report::github(found)),
        Format::Gitlab => output::json(&report::gitlab(found)),
        Format::Azure => output::verbatim(&report::azure(found)),
        Format::Junit => output::verbatim(&report::junit(found, failing)),
    }
}
