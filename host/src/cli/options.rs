//! Flags that several commands share.

use std::path::PathBuf;

use anyhow::Result;
use rollguard::Setting;

use super::{Outcome, output};
use crate::cluster::Cluster;
use crate::input::{self, Live, Manifests};

/// The manifests to work on.
#[derive(clap::Args)]
pub struct InputArgs {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,

    /// The namespace of objects that name none
    #[arg(short, long)]
    pub namespace: Option<String>,
}

impl InputArgs {
    /// Reads the manifests and reports each file that is broken, which the outcome reflects.
    pub fn read(&self) -> (Manifests, Outcome) {
        read(&self.paths)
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
}

impl LiveArgs {
    /// The live state, if a flag asks for it. Part of it would mislead, so a broken file is an error.
    pub fn open(&self) -> Result<Option<Live>> {
        if self.cluster {
            return Ok(Some(Live::Cluster(Box::new(Cluster::connect(self.context.as_deref())?))));
        }
        if self.live.is_empty() {
            return Ok(None);
        }
        let (manifests, outcome) = read(&self.live);
        anyhow::ensure!(outcome == Outcome::Clean, "the live state could not be read");
        Ok(Some(Live::Saved(manifests)))
    }
}

/// The settings that have a value.
pub fn settings<const N: usize>(values: [(&str, Option<&str>); N]) -> Vec<Setting> {
    values.into_iter().filter_map(|(name, value)| Some(Setting::new(name, value?))).collect()
}

fn read(paths: &[PathBuf]) -> (Manifests, Outcome) {
    let input = input::read(paths);
    input.notes.iter().for_each(|note| output::note(note));
    (input.manifests, output::failures(&input.errors))
}
