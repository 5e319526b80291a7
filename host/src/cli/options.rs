//! Flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::SignedDuration;
use rollguard::check::Config;
use rollguard::manifests::{self, Input};
use rollguard_engine::check::nothing_judged;
use rollguard_engine::config::ReadingFlags;
use rollguard_engine::report::skip_in_words;
use rollguard_engine::{Live, choose_kubeconfig};
use rollguard_manifests::{Manifests, read_with};

use super::bar::with_bar;
use super::{Outcome, output};

const REPOSITORY: &str = "Repository";

/// The manifests to work on.
#[derive(clap::Args)]
pub struct InputArgs {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,

    /// The namespace of objects that name none
    #[arg(short, long)]
    pub namespace: Option<String>,

    #[command(flatten)]
    pub reading: ReadingArgs,
}

/// How to read a repository.
#[derive(clap::Args)]
pub struct ReadingArgs {
    /// Leave out a path, or a pattern as in .gitignore
    #[arg(long, value_name = "PATTERN", help_heading = REPOSITORY)]
    exclude: Vec<String>,

    /// A values file for the charts that nothing in the input deploys
    #[arg(long, value_name = "FILE", help_heading = REPOSITORY)]
    values: Vec<PathBuf>,

    /// A value for those charts, as for `helm --set`
    #[arg(id = "chart-value", long = "set", value_name = "KEY=VALUE", help_heading = REPOSITORY)]
    set: Vec<String>,

    /// Let Helm and kustomize download charts and bases, with your credentials
    #[arg(long, help_heading = REPOSITORY)]
    fetch: bool,
}

impl ReadingArgs {
    /// Lays these flags over `config`.
    pub fn add_to(&self, config: &mut Config) -> Result<()> {
        for path in &self.values {
            ensure!(path.is_file(), "`--values`: there is no file {}", path.display());
        }
        let Self { exclude, values, set, fetch } = self;
        config.flags = ReadingFlags {
            exclude: exclude.clone(),
            values: values.clone(),
            set: set.clone(),
            fetch: *fetch,
        };
        Ok(())
    }
}

impl InputArgs {
    /// Reads the manifests as they are deployed. It reports each file that is broken, which the outcome reflects.
    pub fn read(&self) -> Result<(Manifests, Outcome)> {
        let mut config = Config::load(None)?;
        config.namespace.clone_from(&self.namespace);
        self.reading.add_to(&mut config)?;
        let mut input = with_bar(&config, |options| read_with(&self.paths, options));
        if input.manifests.is_empty() && input.errors.is_empty() {
            input.errors.extend(nothing_judged(&input.skipped));
        }
        Ok(reported(input))
    }

    /// `--namespace`, or else the namespace of the kubeconfig context when a cluster is in use.
    pub fn default_namespace(&self, live: Option<&Live>) -> Option<String> {
        self.namespace.as_deref().or(live.and_then(Live::default_namespace)).map(str::to_owned)
    }
}

/// Where the live state comes from.
#[derive(clap::Args)]
#[command(next_help_heading = "Live state")]
pub struct LiveArgs {
    /// Saved output of `kubectl get -o yaml --show-managed-fields`, and any CRDs
    #[arg(long, value_name = "PATH")]
    live: Vec<PathBuf>,

    /// Read from the cluster of the current kubeconfig context
    #[arg(long, conflicts_with = "live")]
    cluster: bool,

    /// With --cluster, the kubeconfig context to use instead
    #[arg(long, value_name = "NAME", requires = "cluster")]
    context: Option<String>,

    /// With --cluster, the kubeconfig file [default: KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE", requires = "cluster")]
    kubeconfig: Option<PathBuf>,
}

impl LiveArgs {
    /// The live state, if a flag asks for it.
    pub fn open(&self) -> Result<Option<Live>> {
        if self.cluster {
            if let Some(path) = &self.kubeconfig {
                choose_kubeconfig(path);
            }
            return Ok(Some(Live::connect(self.context.as_deref())?));
        }
        if self.live.is_empty() {
            return Ok(None);
        }
        Ok(Some(Live::Saved(read_live(&self.live)?)))
    }
}

/// Which policies judge, and how.
#[derive(clap::Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyArgs {
    /// The config file [default: the nearest rollguard.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The Argo Rollouts release in use, its Helm chart as chart-X.Y.Z, or `none` under another controller [default: 1.9]
    #[arg(long, value_name = "X.Y|none")]
    pub argo_version: Option<String>,

    /// Make a reference to an object that was not given an error
    #[arg(long)]
    require_references: bool,

    /// Also run opt-in rules: the group `pedantic`, a rule's id or `family/*`
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    enable: Vec<String>,

    /// A policy component of your own, to run beside the built-in one
    #[arg(long = "policy", value_name = "FILE")]
    policies: Vec<PathBuf>,
}

impl PolicyArgs {
    /// The config, with these flags laid over it.
    pub fn config(&self) -> Result<Config> {
        let mut config = Config::load(self.config.as_deref())?;
        config.argo_version = self.argo_version.clone().or(config.argo_version);
        config.require_references |= self.require_references;
        config.enable.extend_from_slice(&self.enable);
        config.more_policies.clone_from(&self.policies);
        Ok(config)
    }
}

/// Seconds, or a length of time with units.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let parsed = text.parse().map(SignedDuration::from_secs).or_else(|_| text.parse::<SignedDuration>());
    parsed
        .ok()
        .and_then(|signed| signed.try_into().ok())
        .ok_or("give a length of time like 500ms, 90s or 1h30m")
}

/// Reads saved live state. Part of it would mislead, so a broken file is an error.
pub fn read_live(paths: &[PathBuf]) -> Result<Manifests> {
    let (manifests, outcome) = reported(manifests::read(paths));
    ensure!(outcome == Outcome::Clean, "the live state could not be read");
    Ok(manifests)
}

fn reported(input: Input) -> (Manifests, Outcome) {
    input.skipped.iter().for_each(|skip| output::note(&skip_in_words(skip)));
    (input.manifests, output::failures(&input.errors))
}
