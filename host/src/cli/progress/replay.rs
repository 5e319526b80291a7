//! `rollguard progress`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use rollguard::Policy;
use rollguard::progress::{self, Phase};

use super::inventory::{Inventory, Key};
use super::recording::{self, Recording, Sighting};
use super::report;
use super::timeline::Timeline;
use crate::cli::{Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines of {"time", "object"}, as `watch --record` writes: files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: Args) -> Result<Outcome> {
    let policy = Policy::new()?;
    let Recording { sightings, end } = recording::read(&policy, &args.paths)?;
    let Some(end) = end.filter(|_| sightings.iter().any(|sighting| sighting.item.is_workload())) else {
        bail!("the recording holds no Rollout or Deployment");
    };
    let releases = Replay::new(policy).play(sightings, end)?;

    let verdicts = || releases.iter().map(|release| &release.outcome.verdict);
    match args.format {
        Format::Json => output::json(&report::document(verdicts()))?,
        Format::Text => {
            let drawn =
                |release: &Release| report::summary(&release.outcome.verdict) + &release.timeline.draw();
            output::styled(&releases.iter().map(drawn).collect::<Vec<_>>().join("\n"))?;
        }
    }
    Ok(Outcome::found_if(verdicts().any(|verdict| verdict.phase == Phase::Stalled)))
}

struct Release {
    outcome: progress::Outcome,
    timeline: Timeline,
}

struct Replay {
    policy: Policy,
    inventory: Inventory,
    releases: BTreeMap<Key, Release>,
}

impl Replay {
    fn new(policy: Policy) -> Self {
        Self { policy, inventory: Inventory::default(), releases: BTreeMap::new() }
    }

    /// An object stays as it was last seen until a later line says otherwise.
    fn play(mut self, sightings: Vec<Sighting>, end: Timestamp) -> Result<Vec<Release>> {
        let mut sightings = sightings.into_iter().peekable();
        while let Some(time) = sightings.peek().map(|sighting| sighting.time) {
            let mut changed = BTreeSet::new();
            let mut namespaces = BTreeSet::new();
            while let Some(Sighting { item, deleted, .. }) = sightings.next_if(|next| next.time == time) {
                match item.workload.clone() {
                    Some(workload) => changed.insert(workload),
                    None => namespaces.insert(item.key.namespace.clone()),
                };
                if deleted {
                    self.inventory.remove(&item.key);
                    self.releases.remove(&item.key);
                } else {
                    self.inventory.insert(item);
                }
            }
            if !namespaces.is_empty() {
                changed
                    .extend(self.releases.keys().filter(|key| namespaces.contains(&key.namespace)).cloned());
            }
            changed.into_iter().try_for_each(|workload| self.judge(workload, time))?;
        }
        let all: Vec<_> = self.releases.keys().cloned().collect();
        all.into_iter().try_for_each(|workload| self.judge(workload, end))?;
        Ok(self.releases.into_values().collect())
    }

    fn judge(&mut self, workload: Key, time: Timestamp) -> Result<()> {
        let Some(observation) = self.inventory.observe(&workload, time) else {
            return Ok(());
        };
        let (state, mut timeline) = match self.releases.remove(&workload) {
            Some(Release { outcome, timeline }) => (Some(outcome.state), timeline),
            None => (None, Timeline::default()),
        };
        let outcome = self.policy.progress(state.as_deref(), &observation, &[]);
        let outcome = outcome.with_context(|| format!("{} {} at {time}", workload.kind, workload.name))?;
        timeline.push(time, &outcome.verdict);
        self.releases.insert(workload, Release { outcome, timeline });
        Ok(())
    }
}
