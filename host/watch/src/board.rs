//! What a watcher knows: the objects, and the state of each release. It makes no requests.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use kube::api::DynamicObject;
use rollguard_runtime::progress::{Outcome, Phase, Verdict};
use rollguard_runtime::{Error, Policy, Setting};

use super::saved;
use super::teller::Teller;
use crate::inventory::{Inventory, Item, Key};
use crate::recording::Recorder;
use rollguard_cluster::manifest;

/// How often a wait is looked at again, since a scale-down delay ends with no change to any object.
const WAIT_POLL: SignedDuration = SignedDuration::from_secs(30);

#[derive(Default)]
pub struct Release {
    pub uid: String,
    /// The index of the source that its workload comes from.
    pub source: usize,
    pub state: Option<String>,
    /// The state that the cluster holds.
    pub saved: Option<String>,
    pub verdict: Option<Verdict>,
    /// The last verdict that the user was told of, or spared.
    pub shown: Option<Verdict>,
    /// The stall that has been confirmed and announced.
    pub handled: Option<String>,
    /// When a request about its stall may be tried again.
    pub retry_at: Timestamp,
    /// Whether changes may be missed before the next version of the workload arrives.
    pub expects_gap: bool,
    /// Whether a version has arrived after a gap, and is yet to be judged.
    resumed: bool,
    /// When to judge it again even if nothing changes.
    due: Option<Timestamp>,
    judged_at: Timestamp,
}

impl Release {
    /// Whether it is stalled, and there is something left to do about it.
    pub fn has_open_stall(&self, abort: bool) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| {
            verdict.phase == Phase::Stalled
                && (verdict.stall_id != self.handled || abort && verdict.abortable)
        })
    }

    /// A release that was over before the watcher came has nothing worth saving.
    pub fn needs_saving(&self) -> bool {
        let is_over = self
            .verdict
            .as_ref()
            .is_some_and(|verdict| matches!(verdict.phase, Phase::Complete | Phase::Aborted));
        self.verdict.is_some() && self.state != self.saved && (self.saved.is_some() || !is_over)
    }
}

pub struct Board {
    policy: Policy,
    pub inventory: Inventory,
    pub releases: BTreeMap<Key, Release>,
    /// Saved states whose workloads have not been seen yet.
    inherited: HashMap<String, String>,
    recorder: Option<Recorder>,
    /// The objects in the recording, and whether it has their latest version.
    recorded: HashMap<Key, bool>,
}

impl Board {
    pub fn new(policy: Policy, inherited: HashMap<String, String>, recorder: Option<Recorder>) -> Self {
        let (inventory, releases, recorded) = Default::default();
        Self { policy, inventory, releases, inherited, recorder, recorded }
    }

    /// `None` for an object that names no workload, or that the policy cannot read.
    pub fn item(&self, object: &DynamicObject, teller: &mut Teller) -> Option<Item> {
        let manifest = manifest(object);
        let item = Item::new(&self.policy, &manifest.json);
        let item = item.inspect_err(|error| teller.note(&format!("passing over {manifest}: {error}")));
        item.ok()?.filter(|item| item.workload.is_some())
    }

    /// Whether a later version is already here, as when a direct read has overtaken a watch.
    pub fn is_outdated(&self, item: &Item) -> bool {
        let held = self.inventory.get(&item.key).and_then(|held| held.version);
        held.zip(item.version).is_some_and(|(held, offered)| offered < held)
    }

    pub fn put(&mut self, item: Item, source: usize) {
        if item.is_workload() {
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
            (Some(recorder), Some(_)) => recorder.deleted(now(), &item),
            _ => Ok(()),
        }
    }

    /// The releases that have changed or reached their deadline.
    pub fn due(&self) -> Vec<Key> {
        let now = Timestamp::now();
        let due = self.releases.iter().filter(|(_, release)| release.due.is_some_and(|due| due <= now));
        due.map(|(key, _)| key.clone()).collect()
    }

    pub fn judge(&mut self, key: &Key, teller: &mut Teller) -> Result<()> {
        let Some(release) = self.releases.get_mut(key) else {
            return Ok(());
        };
        // Two observations never share a time, or a replay would take them for one.
        let time = now().max(release.judged_at + SignedDuration::from_millis(1));
        let Some(observation) = self.inventory.observe(key, time) else {
            return Ok(());
        };
        let settings = [Setting::new("resumed", mem::take(&mut release.resumed).to_string())];
        let step = |state| self.policy.progress(state, &observation, &settings);
        let outcome = match step(release.state.as_deref()) {
            Err(Error::InvalidInput(fault)) if release.verdict.is_none() && release.state.is_some() => {
                teller.note(&format!("{} {} starts afresh: {}", key.kind, key.name, fault.message));
                step(None)
            }
            outcome => outcome,
        };
        release.judged_at = time;
        match outcome {
            Ok(Outcome { state, verdict }) => {
                release.due = match verdict.phase {
                    Phase::Waiting => Some(time + WAIT_POLL),
                    _ => verdict.deadline.as_ref().and_then(|deadline| deadline.parse().ok()),
                };
                (release.state, release.verdict) = (Some(state), Some(verdict));
            }
            // One release that cannot be judged must not end the watch of the others.
            Err(error) => {
                teller.note(&format!("cannot judge {} {}: {error}", key.kind, key.name));
                (release.due, release.verdict) = (Some(time + WAIT_POLL), None);
            }
        }
        self.record(key, time)
    }

    fn touch(&mut self, item: &Item) {
        if let Some(release) = item.workload.as_ref().and_then(|workload| self.releases.get_mut(workload)) {
            release.due = Some(Timestamp::MIN);
        }
    }

    /// The workload is written every time, so that a replay judges at the same moments.
    fn record(&mut self, key: &Key, time: Timestamp) -> Result<()> {
        let Some(recorder) = &mut self.recorder else {
            return Ok(());
        };
        let family = self.inventory.get(key).into_iter().chain(self.inventory.related(key));
        let is_news =
            |item: &&Item| self.recorded.insert(item.key.clone(), true) != Some(true) || item.is_workload();
        recorder.seen(time, family.filter(is_news))
    }
}

/// Finer times would only clutter the output.
fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
}
