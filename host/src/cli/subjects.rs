//! What `check` and `upgrade` judge: manifests, or else the releases of the live state.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rollguard::check::{Checker, Config};
use rollguard_engine::Live;
use rollguard_engine::check::Gathered;
use rollguard_manifests::{Input, Manifests, read_with};

use super::bar::with_bar;
use super::options::ReadingArgs;

#[derive(clap::Args)]
pub struct SubjectArgs {
    /// Files, folders, or - for standard input. With none, the releases in the cluster are checked
    #[arg(value_name = "PATH", required_unless_present_any = ["cluster", "live"])]
    paths: Vec<PathBuf>,

    /// The namespace of objects that name none; with no PATH, the one to check
    #[arg(short, long)]
    namespace: Option<String>,

    /// With no PATH, check the releases of every namespace
    #[arg(short = 'A', long, conflicts_with_all = ["paths", "namespace"])]
    all_namespaces: bool,

    #[command(flatten)]
    reading: ReadingArgs,
}

impl SubjectArgs {
    pub fn is_audit(&self) -> bool {
        self.paths.is_empty()
    }

    /// Lays these flags over `config`.
    pub fn add_to(&self, config: &mut Config, live: Option<&Live>) -> Result<()> {
        // A live object that names no namespace has none.
        config.namespace = self.namespace(live).filter(|_| !self.is_audit());
        self.reading.add_to(config)
    }

    /// Empty for an audit.
    pub fn read(&self, config: &Config) -> Input {
        if self.is_audit() {
            Input::default()
        } else {
            with_bar(config, |options| read_with(&self.paths, options))
        }
    }

    /// `kinds` are the groups and kinds of the releases that an audit judges.
    pub fn gather(
        &self,
        checker: &Checker,
        manifests: &Manifests,
        live: Option<&mut Live>,
        kinds: &[(&str, &str)],
    ) -> Result<Gathered> {
        if !self.is_audit() {
            return checker.gather(manifests, live);
        }
        let live = live.context("there is nothing to check: give a PATH, or `--cluster`")?;
        let namespace = self.namespace(Some(live)).filter(|_| !self.all_namespaces);
        checker.gather_releases(live, kinds, namespace.as_deref())
    }

    fn namespace(&self, live: Option<&Live>) -> Option<String> {
        self.namespace.as_deref().or(live.and_then(Live::default_namespace)).map(str::to_owned)
    }
}
