//! `rollguard why`, and the same account at the end of a gate.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use rollguard::check::{Checker, Config};
use rollguard::progress::Phase;
use rollguard::watch::Named;
use rollguard::{ObjectId, Policy};
use rollguard_engine::Live;
use rollguard_engine::why::{self, Look};
use rollguard_manifests::Manifests;

use super::account::{Explained, table};
use super::replay::Format;
use super::report;
use crate::cli::options::{LiveArgs, PolicyArgs};
use crate::cli::traffic::shell::Shell;
use crate::cli::{Outcome, output};

const WORST_FIRST: [Phase; 5] =
    [Phase::Stalled, Phase::Aborted, Phase::Waiting, Phase::Progressing, Phase::Complete];

#[derive(clap::Args)]
#[command(after_help = "It only reads. It exits 1 if a release is stalled or aborted.")]
pub struct Args {
    /// A Rollout, Flagger Canary or Deployment, such as checkout or canary/checkout [default: a table of all]
    #[arg(value_name = "[KIND/]NAME")]
    name: Option<Named>,

    /// The namespace to read [default: the kubeconfig context's; with --live, all]
    #[arg(short, long)]
    namespace: Option<String>,

    /// Read every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,

    /// With --live, when the files were saved, such as 2026-03-02T09:00:00Z [default: now]
    #[arg(long, value_name = "TIME", conflicts_with = "cluster")]
    at: Option<Timestamp>,

    /// How to print the accounts
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    live: LiveArgs,

    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut config = args.policy.config()?;
    let mut live = args.live.open()?.context("give --cluster, or --live with saved objects")?;
    let namespace = args.namespace.as_deref().or(live.default_namespace()).filter(|_| !args.all_namespaces);
    config.namespace = namespace.map(str::to_owned);
    let mut look = Look { policy: &Policy::new()?, live: &mut live, namespace: config.namespace.as_deref() };
    let named = args.name.as_ref().map(Named::parts);
    let releases = match named {
        Some((kind, name)) => look.named(kind, name)?,
        None => look.releases()?,
    };
    if releases.is_empty() {
        output::live_notes(Some(look.live));
        let place =
            look.namespace.map(|namespace| format!(" in namespace `{namespace}`")).unwrap_or_default();
        let kind = named.and_then(|(kind, _)| kind).map_or("Rollout, Canary or Deployment", |(_, kind)| kind);
        if let Some((_, name)) = named {
            bail!("there is no {kind} `{name}`{place}");
        }
        let is_certain = matches!(look.live, Live::Cluster(_)) && look.live.notes().is_empty();
        ensure!(is_certain, "found no {kind}{place}");
        output::note(&format!("there is no {kind}{place}"));
    }

    let checker = named.map(|_| Checker::new(&config)).transpose()?;
    let details = named.is_some() || matches!(args.format, Format::Json);
    let (mut all, outcome) =
        output::answered(explain(&mut look, &releases, args.at, None, details, checker.as_ref())?);
    output::live_notes(Some(&live));
    all.sort_by_key(|it| WORST_FIRST.iter().position(|phase| *phase == it.account.verdict.phase));
    let verdicts = || all.iter().map(|it| &it.account.verdict);
    match args.format {
        Format::Json => {
            let entries: Vec<_> = all.iter().map(|it| it.json(&it.account.verdict)).collect();
            output::json(&BTreeMap::from([("releases", entries)]))?;
        }
        Format::Text if named.is_none() && !all.is_empty() => output::styled(&table(verdicts()))?,
        Format::Text => {
            let text = |it: &Explained| report::summary(&it.account.verdict) + &it.details();
            output::styled(&all.iter().map(text).collect::<Vec<_>>().join("\n"))?;
        }
    }
    let is_bad = verdicts().any(|verdict| matches!(verdict.phase, Phase::Stalled | Phase::Aborted));
    Ok(outcome.max(Outcome::found_if(is_bad)))
}

/// The account of a release that a gate has followed, and that left it in `state`.
pub fn after_gate(context: Option<&str>, release: &ObjectId, state: Option<&str>) -> Result<Explained> {
    let mut config = Config::load(None)?;
    config.namespace.clone_from(&release.namespace);
    let mut live = Live::connect(context)?;
    let mut look = Look { policy: &Policy::new()?, live: &mut live, namespace: release.namespace.as_deref() };
    let releases = look.named(Some((release.group(), &release.kind)), &release.name)?;
    let explained = explain(&mut look, &releases, None, state, true, Some(&Checker::new(&config)?))?;
    output::live_notes(Some(&live));
    explained.into_iter().next().context("it was deleted")?
}

fn explain(
    look: &mut Look,
    releases: &Manifests,
    at: Option<Timestamp>,
    state: Option<&str>,
    details: bool,
    checker: Option<&Checker>,
) -> Result<Vec<Result<Explained>>> {
    let time = match &*look.live {
        Live::Cluster(cluster) => cluster.now()?,
        Live::Saved(_) => at.unwrap_or_else(Timestamp::now),
    };
    let shell = Shell::for_cluster_of(Some(look.live));
    let accounts = look.accounts(releases, &format!("{time:.3}"), state, details)?;
    let explained = accounts.into_iter().zip(releases).map(|(account, release)| {
        let account = account?;
        // The account is worth having without them.
        let findings =
            checker.map(|checker| why::findings(checker, look.live, release, &account)).transpose();
        let findings =
            findings.inspect_err(|error| output::note(&format!("no rules were checked: {error:#}")));
        Ok(Explained { account, findings: findings.ok().flatten().unwrap_or_default(), shell: shell.clone() })
    });
    Ok(explained.collect())
}
