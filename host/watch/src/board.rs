//! What a watcher knows: the objects, and the state of each release. It makes no requests.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use kube::api::DynamicObject;
use rollguard_runtime::progress::{Outcome, Phase, Ruling};
use rollguard_runtime::{Error, Policy, Setting};

use super::saved;
use super::teller::Teller;
use crate::inventory::Inventory;
use crate::item::{Item, Key};
use crate::recording::Recorder;
use crate::release::Release;
use rollguard_cluster::{Clock, manifest};

/// How often a wait or a stall is looked at again, since evidence ages with no change to any object.
const POLL: SignedDuration = SignedDuration::from_secs(30);
/// Setting the clock may turn it back by this much. More means that it had been wrong.
const JITTER: SignedDuration = SignedDuration::from_secs(2);

pub struct Board {
    policy: Policy,
    /// What a gate waits for.
    goal: Vec<Setting>,
    pub clock: Clock,
    pub inventory: Inventory,
    pub releases: BTreeMap<Key, Release>,
    /// Saved states whose workloads have not been seen yet.
    inherited: HashMap<String, String>,
    recorder: Option<Recorder>,
    /// The objects in the recording, and whether it has their latest version.
    recorded: HashMap<Key, bool>,
}

impl Board {
    pub fn new(
        policy: Policy,
        goal: Vec<Setting>,
        inherited: HashMap<String, String>,
        recorder: Option<Recorder>,
    ) -> Self {
        let (clock, inventory, releases, recorded) = Default::default();
        Self { policy, goal, clock, inventory, releases, inherited, recorder, recorded }
    }

    /// `None` for an object that plays no part in a release, or that the policy cannot read.
    pub fn item(&self, object: &DynamicObject, teller: &mut Teller) -> Option<Item> {
        let manifest = manifest(object);
        let item = Item::new(&self.policy, &manifest.json);
        let item = item.inspect_err(|error| teller.note(&format!("skipping {manifest}: {error}")));
        item.ok()?
    }

    /// Whether a later version is already here, as when a direct read has overtaken a watch.
    pub fn is_outdated(&self, item: &Item) -> bool {
        let held = self.inventory.get(&item.key).and_then(|held| held.version);
        held.zip(item.version).is_some_and(|(held, offered)| offered < held)
    }

    /// `source` is that of a workload whose release is to be judged.
    pub fn put(&mut self, item: Item, source: Option<usize>) {
        if let Some(source) = source {
            let uid = item.field("/metadata/uid").as_str().unwrap_or_default().to_owned();
            if self.releases.get(&item.key).is_none_or(|release| release.uid != uid) {
                let saved = self.inherited.remove(&saved::place(item.key.namespace.as_deref(), &uid));
                let release =
                    Release { uid, source, state: saved.clone(), saved, resumed: true, ..Release::default() };
                self.releases.insert(item.key.clone(), release);
            } else if let Some(release) = self.releases.get_mut(&item.key) {
                release.resumed |= mem::take(&mut release.expects_gap);
            }
        }
        if let Some(is_current) = self.recorded.get_mut(&item.key) {
            *is_current = false;
        }
        self.touch(&item);
        self.inventory.insert(item);
    }

    pub fn remove(&mut self, key: &Key) -> Result<()> {
        self.releases.remove(key);
        let Some(item) = self.inventory.remove(key) else {
            return Ok(());
        };
        self.touch(&item);
        match (&mut self.recorder, self.recorded.remove(key)) {
            (Some(recorder), Some(_)) => recorder.deleted(self.clock.now(), &item),
            _ => Ok(()),
        }
    }

    /// The releases that have changed or reached their deadline.
    pub fn due(&self) -> Vec<Key> {
        let now = self.clock.now();
        let due = self.releases.iter().filter(|(_, release)| release.due.is_some_and(|due| due <= now));
        due.map(|(key, _)| key.clone()).collect()
    }

    pub fn judge(&mut self, key: &Key, teller: &mut Teller) -> Result<()> {
        let Some(release) = self.releases.get_mut(key) else {
            return Ok(());
        };
        if self.inventory.is_lent(key) {
            (release.due, release.verdict, release.shown) = (None, None, None);
            return Ok(());
        }
        // Two observations never share a time, or a replay would take them for one.
        let (now, next) = (self.clock.now(), release.judged_at + SignedDuration::from_millis(1));
        let time = if next.duration_since(now) < JITTER { now.max(next) } else { now };
        let Some(observation) = self.inventory.observe(key, time) else {
            return Ok(());
        };
        let resumed = Setting::new("resumed", mem::take(&mut release.resumed).to_string());
        let settings = [&self.goal[..], &[resumed]].concat();
        let step = |state| self.policy.gate(state, &observation, &settings);
        let outcome = match step(release.state.as_deref()) {
            Err(Error::InvalidInput(fault)) if release.verdict.is_none() && release.state.is_some() => {
                teller.note(&format!("{} {} restarts its deadline: {}", key.kind, key.name, fault.message));
                step(None)
            }
            outcome => outcome,
        };
        release.judged_at = time;
        match outcome {
            Ok(Ruling { outcome: Outcome { state, verdict }, decision, look_again }) => {
                let poll = matches!(verdict.phase, Phase::Waiting | Phase::Stalled).then(|| time + POLL);
                release.due = look_again.iter().filter_map(|time| time.parse().ok()).chain(poll).min();
                release.handled.take_if(|_| verdict.phase != Phase::Stalled);
                (release.decision, release.is_timed) = (Some(decision), look_again.is_some());
                (release.state, release.verdict) = (Some(state), Some(verdict));
            }
            // One release that cannot be judged must not end the watch of the others.
            Err(error) => {
                teller.note(&format!("cannot check {} {}: {error}", key.kind, key.name));
                (release.due, release.verdict, release.decision) = (Some(time + POLL), None, None);
            }
        }
        self.record(key, time)
    }

    fn touch(&mut self, item: &Item) {
        for reader in self.inventory.readers(item) {
            self.releases.entry(reader).and_modify(|release| release.due = Some(Timestamp::MIN));
        }
    }

    /// The workload is written every time, so that a replay judges at the same moments.
    fn record(&mut self, key: &Key, time: Timestamp) -> Result<()> {
        let Some(recorder) = &mut self.recorder else {
            return Ok(());
        };
        let family = self.inventory.get(key).into_iter().chain(self.inventory.related(key));
        let is_news =
            |item: &&Item| self.recorded.insert(item.key.clone(), true) != Some(true) || item.key == *key;
        recorder.seen(time, family.filter(is_news))
    }
}
