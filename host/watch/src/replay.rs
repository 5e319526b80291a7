//! Judges a recording.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use rollguard_runtime::Policy;
use rollguard_runtime::progress::{self, Observation, Phase};

use super::inventory::Inventory;
use super::item::{Item, Key, Shelf};
use super::recording::{self, Recording, Sighting};

pub struct Release {
    /// As of the end of the recording.
    pub outcome: progress::Outcome,
    /// In order of time.
    pub samples: Vec<Sample>,
}

/// A release at one moment.
#[derive(Clone, Copy)]
pub struct Sample {
    pub time: Timestamp,
    pub available: u32,
    pub best: u32,
    pub phase: Phase,
    pub deadline: Option<Timestamp>,
}

/// Judges the releases in the recording that files, folders and `-` make together.
pub fn replay(paths: &[PathBuf]) -> Result<Vec<Release>> {
    let policy = Policy::new()?;
    let Recording { sightings, end } = recording::read(&policy, paths)?;
    let Some(end) = end.filter(|_| sightings.iter().any(|sighting| sighting.item.is_workload())) else {
        bail!("the recording holds no Rollout or Deployment, and no Flagger Canary");
    };
    Replay::new(policy).play(sightings, end)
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
                changed.extend(self.inventory.readers(&item));
                if let Some(Shelf::Unclaimed(namespace)) = item.shelf() {
                    namespaces.insert(namespace);
                }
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
            changed
                .into_iter()
                .try_for_each(|workload| self.judge(workload, time, Inventory::observe_briefly))?;
        }
        let all: Vec<_> = self.releases.keys().cloned().collect();
        all.into_iter().try_for_each(|workload| self.judge(workload, end, Inventory::observe))?;
        Ok(self.releases.into_values().collect())
    }

    fn judge(
        &mut self,
        workload: Key,
        time: Timestamp,
        observe: fn(&Inventory, &Key, Timestamp) -> Option<Observation>,
    ) -> Result<()> {
        let is_release = self.inventory.get(&workload).is_some_and(Item::is_workload)
            && !self.inventory.is_lent(&workload);
        let Some(observation) = is_release.then(|| observe(&self.inventory, &workload, time)).flatten()
        else {
            self.releases.remove(&workload);
            return Ok(());
        };
        let (state, mut samples) = match self.releases.remove(&workload) {
            Some(Release { outcome, samples }) => (Some(outcome.state), samples),
            None => (None, Vec::new()),
        };
        let outcome = self.policy.progress(state.as_deref(), &observation, &[]);
        let outcome = outcome.with_context(|| format!("{} {} at {time}", workload.kind, workload.name))?;
        let verdict = &outcome.verdict;
        samples.push(Sample {
            time,
            available: verdict.available_pods,
            best: verdict.best_pods,
            phase: verdict.phase,
            deadline: verdict.deadline.as_ref().and_then(|deadline| deadline.parse().ok()),
        });
        self.releases.insert(workload, Release { outcome, samples });
        Ok(())
    }
}
