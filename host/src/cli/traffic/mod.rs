//! The traffic commands.

pub mod plan;
pub mod shell;

mod canary;
mod weights;

use anyhow::{Result, ensure};
use rollguard::Policy;
use rollguard_engine::Live;
use rollguard_engine::config::{Config, settings};
use rollguard_engine::controllers::{self, Stated};
use rollguard_engine::traffic::{Call, Kind, Subjects, Topic};

use super::options::InputArgs;
use super::{Outcome, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compute the right traffic weights and replica counts
    Weights(weights::Args),
    /// Show the traffic, pods and time at each step of a release
    Plan(plan::Args),
    /// Run a canary of plain Deployments, with no controller
    #[command(subcommand)]
    Canary(canary::Phase),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Weights(args) => weights::run(&args),
            Self::Plan(args) => plan::run(&args),
            Self::Canary(phase) => canary::run(&phase),
        }
    }
}

/// What a command wants answers for.
struct Wanted<'a> {
    input: &'a InputArgs,
    live: Option<Live>,
    kinds: &'a [Kind],
    topic: Topic,
    argo_version: Option<&'a str>,
    /// A setting of the command's own, if it has a value.
    setting: (&'a str, Option<u32>),
}

impl Wanted<'_> {
    /// The answer for each subject. One that fails is reported, and does not stop the rest.
    fn ask<T: Send>(
        self,
        question: impl Fn(Call) -> Result<T, rollguard::Error> + Sync,
    ) -> Result<(Vec<T>, Outcome)> {
        let Self { kinds, topic, argo_version, setting: (name, value), input, mut live } = self;
        let namespace = input.default_namespace(live.as_ref());
        let (namespace, value) = (namespace.as_deref(), value.map(|value| value.to_string()));
        let (policy, config) = (&Policy::new()?, Config::load(None)?);
        let (manifests, reading) = input.read()?;
        let stated = Stated { by_flag: argo_version, by_config: config.argo_version.as_deref() };
        let (of_controllers, _) = controllers::settings(policy, stated, live.as_mut(), &manifests)?;
        let settings =
            &[settings([("namespace", namespace), (name, value.as_deref())]), of_controllers].concat();

        let subjects = Subjects { policy, manifests: &manifests, kinds, topic, namespace, settings };
        let results = subjects.ask(live.as_mut(), question)?;
        output::live_notes(live.as_ref());
        let names: Vec<_> = kinds.iter().map(|(_, kind)| *kind).collect();
        ensure!(!results.is_empty() || reading != Outcome::Clean, "the input has no {}", names.join(" or "));
        let (answers, asking) = output::answered(results);
        Ok((answers, reading.max(asking)))
    }
}

/// Such as `25%` or `33.3%`. A share that is not nothing or everything never looks as if it were.
fn percent(value: f64) -> String {
    let rounded = (value * 10.0).round() / 10.0;
    match rounded {
        0.0 if value > 0.0 => "<0.1%".to_owned(),
        100.0 if value < 100.0 => ">99.9%".to_owned(),
        _ => format!("{rounded}%"),
    }
}
