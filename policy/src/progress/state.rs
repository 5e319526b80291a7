//! What is remembered from one observation to the next.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::digest::digest;
use super::release::Release;
use crate::api::InvalidInput;

/// Within a version, fields may be added if they have a default.
const VERSION: u64 = 1;

/// The record of one attempt at one stage of a release.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct State {
    version: u64,
    /// See [`Release::stage`].
    stage: String,
    /// How often the workload has started afresh after an abort or a gap.
    retries: u32,
    aborted: bool,
    /// Complete or aborted. What becomes of the pods after that is not the release's doing.
    pub ended: bool,
    pub best: u32,
    latest: u32,
    /// How often the count of available pods went down.
    pub falls: u32,
    /// The fewest old pods since all of the new ones were available.
    fewest_old: Option<u32>,
    #[serde(with = "text")]
    pub progress_at: Timestamp,
    /// `progress_at`, moved later by the time spent waiting since.
    #[serde(with = "text")]
    clock_start: Timestamp,
    waiting_since: Option<Text>,
    /// See [`Release::taken_up_at`].
    taken_up_at: Option<Text>,
}

impl State {
    pub fn parse(text: &str) -> Result<Self, InvalidInput> {
        let unreadable = |error| InvalidInput::new(format!("the saved state is not readable: {error}"));
        let value: serde_json::Value = serde_json::from_str(text).map_err(unreadable)?;
        match value["version"].as_u64() {
            Some(version) if version != VERSION => Err(InvalidInput::new(format!(
                "the saved state has format version {version}, and this release reads version {VERSION}"
            ))),
            _ => serde_json::from_value(value).map_err(unreadable),
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("a state is plain data")
    }

    /// The state once `release` has been seen. `resumed` says that changes may have been missed.
    pub fn after(saved: Option<Self>, release: &Release, now: Timestamp, resumed: bool) -> Self {
        let stage = release.stage();
        let mut state = match saved {
            None => Self::fresh(stage, 0, now),
            Some(saved) if saved.was_retried(release, resumed) => {
                Self::fresh(stage, saved.retries.wrapping_add(1), now)
            }
            Some(saved) if saved.stage != stage || saved.was_reopened(release) => {
                Self::fresh(stage, saved.retries, now)
            }
            Some(saved) => saved,
        };
        state.aborted = release.is_aborted();
        if !state.ended {
            state.observe(release, now);
        }
        state
    }

    /// When the release is stalled unless it sets a new best.
    pub fn due(&self, deadline: SignedDuration) -> Timestamp {
        self.clock_start.checked_add(deadline).unwrap_or(Timestamp::MAX)
    }

    /// Has no time in it, because two observers never see a change at the same instant.
    pub fn stall_id(&self) -> String {
        digest(&[&self.stage, &format!("{} {} {}", self.retries, self.best, self.fewest_old.unwrap_or(0))])
    }

    fn fresh(stage: String, retries: u32, now: Timestamp) -> Self {
        Self {
            version: VERSION,
            stage,
            retries,
            aborted: false,
            ended: false,
            best: 0,
            latest: 0,
            falls: 0,
            fewest_old: None,
            progress_at: now,
            clock_start: now,
            waiting_since: None,
            taken_up_at: None,
        }
    }

    /// Nothing tells an unseen retry from an unseen pause, so both get the benefit of the doubt.
    fn was_retried(&self, release: &Release, resumed: bool) -> bool {
        let taken_up_unseen = resumed && !self.ended && release.taken_up_at().map(Text) > self.taken_up_at;
        (self.aborted || taken_up_unseen) && !release.is_aborted()
    }

    fn was_reopened(&self, release: &Release) -> bool {
        self.ended && !self.aborted && !release.is_promoted()
    }

    fn observe(&mut self, release: &Release, now: Timestamp) {
        self.taken_up_at = self.taken_up_at.max(release.taken_up_at().map(Text));
        self.keep_clock(release, now);
        // Until the controller catches up, the status may count the pods of the last release.
        if release.is_observed() {
            self.count_pods(release, now);
            self.ended = release.is_aborted() || release.is_finished();
        }
    }

    /// A wait lasts until the first observation without it.
    fn keep_clock(&mut self, release: &Release, now: Timestamp) {
        match (release.wait, self.waiting_since) {
            (Some(wait), None) => {
                self.waiting_since = Some(Text(wait.began().unwrap_or(now).min(now).max(self.clock_start)));
            }
            (None, Some(Text(began))) => {
                // A wait does not give back a deadline that had already passed.
                if began < self.due(release.deadline()) {
                    let waited = now.duration_since(began).max(SignedDuration::ZERO);
                    self.clock_start = self.clock_start.checked_add(waited).unwrap_or(now);
                }
                self.waiting_since = None;
            }
            _ => {}
        }
    }

    fn count_pods(&mut self, release: &Release, now: Timestamp) {
        let (available, old) = (release.pods.available, release.pods.old);
        // Once every new pod is up, all that is left to do is to retire the old ones.
        let retired = release.has_all_pods() && self.fewest_old.is_some_and(|fewest| old < fewest);
        if available > self.best || retired {
            self.progress_at = self.progress_at.max(now);
            self.clock_start = self.clock_start.max(now);
            self.waiting_since = self.waiting_since.map(|_| Text(self.clock_start));
        }
        if release.has_all_pods() {
            self.fewest_old = Some(self.fewest_old.map_or(old, |fewest| fewest.min(old)));
        }
        self.falls = self.falls.saturating_add((available < self.latest).into());
        self.best = self.best.max(available);
        self.latest = available;
    }
}

/// A time that is saved as RFC 3339 text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Text(#[serde(with = "text")] Timestamp);

mod text {
    use jiff::Timestamp;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(time)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}
