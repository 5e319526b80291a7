//! `rollguard check`.

use anyhow::{Result, ensure};
use rollguard::check::{Checker, Report};
use rollguard::validate::Severity;
use rollguard::{Limits, Policy};
use rollguard_engine::check::Gathered;
use rollguard_engine::config::FailOn;
use rollguard_engine::controllers::{self, ARGO_ROLLOUTS, FLAGGER, Stated};
use rollguard_engine::fix::Repairs;
use rollguard_engine::report::{self, counted};
use rollguard_manifests::{Input, Manifests};

use super::bar::bar;
use super::options::{LiveArgs, PolicyArgs};
use super::subjects::SubjectArgs;
use super::{Outcome, output};

/// Fewer objects than this take too little time for a progress bar to be read.
const OBJECTS_WORTH_A_BAR: usize = 20_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: SubjectArgs,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The least severity that gives exit status 1 [default: error]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,

    /// Fix, in place, the findings that have one safe answer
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
    ensure!(!args.fix || !args.input.is_audit(), "`--fix` repairs files: give a PATH");
    let mut config = args.policy.config()?;
    let mut live = args.live.open()?;
    args.input.add_to(&mut config, live.as_ref())?;
    config.field_manager = args.field_manager;
    let policy = Policy::new()?;
    let checker = Checker::on(policy.clone(), &config, Limits::default())?;
    let failing: Severity = args.fail_on.or(config.fail_on).unwrap_or_default().into();

    let input = args.input.read(&config);
    let stated =
        Stated { by_flag: args.policy.argo_version.as_deref(), by_config: config.argo_version.as_deref() };
    let (checker, in_use) =
        controllers::follow(&policy, &checker.for_input(&input), stated, live.as_mut(), &input.manifests)?;
    let Input { mut manifests, errors, skipped, .. } = input;
    let mut repairs = Repairs::default();
    let mut check = |manifests: &Manifests| {
        let gathered =
            args.input.gather(&checker, manifests, live.as_mut(), &[ARGO_ROLLOUTS.1, FLAGGER.1])?;
        Ok(judge(&checker, gathered))
    };
    let mut checked =
        if args.fix { repairs.make(&mut manifests, !args.diff, check)? } else { check(&manifests)? };
    checked.cover(errors, skipped);
    checked.controllers = controllers::worth_saying(in_use, &checked.releases, live.as_ref());
    if args.diff || !matches!(args.format, Format::Text | Format::Github) {
        checked.skipped.iter().for_each(|skip| output::note(&report::skip_in_words(skip)));
    } else if !args.input.is_audit() {
        output::live_notes(live.as_ref());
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

fn judge(checker: &Checker, gathered: Gathered) -> Report {
    if gathered.subjects() < OBJECTS_WORTH_A_BAR {
        return checker.check_gathered(gathered, &|| ());
    }
    let bar = bar("Checking", "objects", gathered.subjects());
    let checked = checker.check_gathered(gathered, &|| bar.inc(1));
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
    if !matches!(format, Format::Text | Format::Json) {
        let in_words = found.controllers.iter().map(report::controller_in_words);
        in_words.for_each(|words| output::note(&format!("assuming {words}")));
    }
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
