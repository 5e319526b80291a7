//! `rollguard check`.

use anyhow::Result;
use rollguard::check::{Checker, Report};
use rollguard::validate::Severity;
use rollguard_engine::config::FailOn;
use rollguard_engine::fix::Repairs;
use rollguard_engine::report::counted;
use rollguard_engine::{Live, report};
use rollguard_manifests::{Input, Manifests, read_with};

use super::bar::{bar, with_bar};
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
pub enum Format {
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
    args.input.reading.add_to(&mut config)?;

    let Input { mut manifests, errors, skipped, .. } =
        with_bar(&config, |options| read_with(&args.input.paths, options));
    let mut repairs = Repairs::default();
    let mut check = |manifests: &Manifests| judge(&checker, manifests, &mut live);
    let mut checked = if args.fix { repairs.make(&mut manifests, check)? } else { check(&manifests)? };
    checked.cover(errors, skipped);
    output::live_notes(live.as_ref());
    if args.diff || !matches!(args.format, Format::Text | Format::Github) {
        checked.skipped.iter().for_each(|skip| output::note(&report::skip_in_words(skip)));
    }
    if !args.diff {
        checked.errors.extend(repairs.save());
    }
    let mut outcome = output::failures(&checked.errors).max(Outcome::found_if(checked.fails_at(failing)));

    if args.diff {
        output::styled(&repairs.diff())?;
        outcome = outcome.max(Outcome::found_if(repairs.count() > 0));
    } else {
        print(args.format, &checked, &checker, config.namespace.as_deref(), failing)?;
    }
    if args.fix {
        let verb = if args.diff { "would repair" } else { "repaired" };
        output::note(&format!("{verb} {}", counted(repairs.count(), "finding")));
    }
    // The process is about to end, which frees them sooner.
    std::mem::forget((manifests, checked));
    Ok(outcome)
}

fn judge(checker: &Checker, manifests: &Manifests, live: &mut Option<Live>) -> Result<Report> {
    if manifests.len() < OBJECTS_WORTH_A_BAR {
        return checker.check_over(manifests, live.as_mut(), &|| ());
    }
    let bar = bar("Checking", "objects", manifests.len());
    let checked = checker.check_over(manifests, live.as_mut(), &|| bar.inc(1));
    bar.finish_and_clear();
    checked
}

pub fn print(
    format: Format,
    found: &Report,
    checker: &Checker,
    namespace: Option<&str>,
    failing: Severity,
) -> Result<()> {
    match format {
        Format::Text => output::verbatim(&report::text(found, output::has_colour())),
        Format::Json => output::json(&report::json(found, namespace)),
        Format::Sarif => output::json(&report::sarif(found, &checker.rules()?)),
        Format::Github => output::verbatim(&report::github(found)),
        Format::Gitlab => output::json(&report::gitlab(found)),
        Format::Azure => output::verbatim(&report::azure(found)),
        Format::Junit => output::verbatim(&report::junit(found, failing)),
    }
}
