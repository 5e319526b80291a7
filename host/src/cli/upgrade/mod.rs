//! `rollguard upgrade`.

mod json;
mod text;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use rollguard::check::{Checker, Config};
use rollguard::controllers::ArgoRelease;
use rollguard::validate::Severity;
use rollguard::{Limits, Policy};
use rollguard_engine::config::FailOn;
use rollguard_engine::controllers::{self, ARGO_ROLLOUTS, Source, Stated};
use rollguard_engine::report::skip_in_words;
use rollguard_engine::upgrade::Upgrade;
use rollguard_manifests::Skip;

use super::check::{self, Format};
use super::options::LiveArgs;
use super::subjects::SubjectArgs;
use super::{Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// The release in use, such as 1.3, or its Helm chart, such as chart-2.21.0 [default: the cluster's]
    #[arg(long, value_name = "VERSION", value_parser = NonEmptyStringValueParser::new())]
    from: Option<String>,

    /// The release or Helm chart to move to
    #[arg(long, value_name = "VERSION", value_parser = NonEmptyStringValueParser::new())]
    to: String,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The least severity of a new finding that gives exit status 1 [default: error]
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,

    /// The config file [default: the nearest rollguard.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    input: SubjectArgs,

    #[command(flatten)]
    live: LiveArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let policy = Policy::new()?;
    let target = release(&policy, &args.to).context("`--to`")?;
    args.from.as_ref().map(|from| release(&policy, from)).transpose().context("`--from`")?;
    let mut config = Config::load(args.config.as_deref())?;
    let mut live = args.live.open()?;
    args.input.add_to(&mut config, live.as_ref())?;
    let checker = Checker::on(policy.clone(), &config, Limits::default())?;
    let failing: Severity = args.fail_on.or(config.fail_on).unwrap_or_default().into();

    let input = args.input.read(&config);
    let by_config = config.argo_version.as_deref().filter(|version| !matches!(*version, "" | "none"));
    let stated = Stated { by_flag: args.from.as_deref(), by_config };
    let (checker, mut current) =
        controllers::follow(&policy, &checker.for_input(&input), stated, live.as_mut(), &input.manifests)?;
    current.retain(|used| used.name == ARGO_ROLLOUTS.0 && used.source != Source::Default);
    let unknown = if live.is_some() { "the live state does not say" } else { "nothing says" };
    ensure!(!current.is_empty(), "{unknown} which Argo Rollouts is in use: give `--from VERSION`");

    let gathered = args.input.gather(&checker, &input.manifests, live.as_mut(), &[ARGO_ROLLOUTS.1])?;
    let mut upgrade = Upgrade::to(&args.to, &policy, &checker, gathered);
    let report = &mut upgrade.report;
    report.cover(input.errors, input.skipped);
    let caveats = current.iter_mut().filter_map(|used| used.caveat.take()).chain(target.caveat.clone());
    let help = "read the release notes of Argo Rollouts for those versions";
    report.skipped.extend(caveats.map(|caveat| Skip::new("part of the upgrade", caveat, help)));
    report.controllers = current;

    let (report, namespace) = (&upgrade.report, config.namespace.as_deref());
    if !matches!(args.format, Format::Text | Format::Github) {
        report.skipped.iter().for_each(|skip| output::note(&skip_in_words(skip)));
    }
    let outcome = output::failures(&report.errors).max(Outcome::found_if(report.fails_at(failing)));
    match args.format {
        Format::Text => output::verbatim(&text::report(&upgrade, &target, output::has_colour()))?,
        Format::Json => output::json(&json::report(&upgrade, &target, namespace))?,
        format => check::print(format, report, &checker, namespace, failing)?,
    }
    Ok(outcome)
}

fn release(policy: &Policy, version: &str) -> Result<ArgoRelease> {
    policy
        .argo_release(version)?
        .context("give a release of Argo Rollouts, like `1.9`, or a Helm chart's version")
}
