//! `rollguard plan`.

pub mod json;
pub mod table;

use anyhow::Result;
use rollguard::traffic::Release;

use super::Wanted;
use crate::cli::options::{InputArgs, LiveArgs};
use crate::cli::{Outcome, output};
use rollguard_engine::traffic::{Call, FLAGGER_CANARY, ROLLOUT, Topic};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Plan for this many pods instead of the number in the manifests
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(..=i64::from(i32::MAX)))]
    replicas: Option<u32>,

    /// The Argo Rollouts release in use [default: that of the live state or of rollguard.toml, or 1.9]
    #[arg(long, value_name = "X.Y|none")]
    argo_version: Option<String>,

    /// How to print the plan
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    live: LiveArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// For a pull request
    Markdown,
}

/// A plan, with the index of the stage that a release under way has reached.
struct Planned {
    release: Release,
    current: Option<u32>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let subjects = Wanted {
        input: &args.input,
        live: args.live.open()?,
        kinds: &[ROLLOUT, FLAGGER_CANARY],
        topic: Topic::Plan,
        argo_version: args.argo_version.as_deref(),
        setting: ("replicas", args.replicas),
    };
    let (plans, outcome) = subjects.ask(|Call { policy, subject, related, settings }| {
        let release = policy.plan(subject, related, settings)?;
        Ok(Planned { release, current: policy.current_stage(subject, related, settings)? })
    })?;
    let tables = |table: fn(&Release) -> String| {
        plans.iter().map(|planned| table(&planned.marked())).collect::<Vec<_>>().join("\n")
    };
    match args.format {
        Format::Text => output::styled(&tables(table::text))?,
        Format::Markdown => output::verbatim(&tables(table::markdown))?,
        Format::Json => output::json(&json::report(&plans))?,
    }
    Ok(outcome)
}

impl Planned {
    /// The release, with a mark on its current stage.
    fn marked(&self) -> Release {
        let mut release = self.release.clone();
        if let Some(stage) = self.current.and_then(|index| release.stages.get_mut(index as usize)) {
            stage.action.push_str(" ◀ current");
        }
        release
    }
}
