//! What is remembered from one observation to the next, and how it is saved.

mod advance;
mod glance;
mod shortfall;
mod time;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(super) use self::shortfall::Shortfall;
use self::time::Time;
use super::digest::digest;
use super::fields::later;
use super::release::Release;
use super::wait::Wait;
use crate::api::InvalidInput;

/// Within a version, fields may be added if they have a default.
const VERSION: u64 = 1;

/// The record of one attempt at one stage of a release.
#[derive(Default, Serialize, Deserialize)]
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
    pub progress_at: Time,
    /// `progress_at`, moved later by the time spent waiting since.
    clock_start: Time,
    pub waiting_since: Option<Time>,
    /// See [`Release::taken_up_at`].
    taken_up_at: Option<Time>,

    // The first release wrote none of the rest.
    #[serde(default)]
    best_ready: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<Shortfall>,
    /// See [`Release::lent_template`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lent_template: Option<String>,
    /// The lent template changed and the status did not.
    #[serde(default, skip_serializing_if = "is_false")]
    lagging: bool,
    /// The controller has not acted on this stage yet.
    #[serde(default, skip_serializing_if = "is_false")]
    unseen: bool,
    /// The stage began before the first observation, and has made no progress since.
    #[serde(default, skip_serializing_if = "is_false")]
    joined: bool,
    /// A Deployment's controller was seen at work on this revision.
    #[serde(default, skip_serializing_if = "is_false")]
    rolled: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    suspended: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsuspended_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rejected_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight_missed_at: Option<Time>,
    /// A gate has seen the version that it waits for.
    #[serde(default, skip_serializing_if = "is_false")]
    pub saw_wanted: bool,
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

    /// When the release is stalled unless it sets a new best.
    pub fn due(&self, release: &Release) -> Timestamp {
        // A pod that is ready cannot be available any sooner, and then the ReplicaSet has to count it.
        let is_settling = release.pods.ready > release.pods.available;
        let settling = release.min_ready().saturating_add(release.deadline / 10);
        later(self.clock_start.0, if is_settling { release.deadline.max(settling) } else { release.deadline })
    }

    /// As [`Release::is_observed`], with what only an observer can know.
    pub fn is_observed(&self, release: &Release) -> bool {
        release.is_observed && !(self.lagging && release.may_lag)
    }

    /// What holds the release. The last release's pause does not hold this one.
    pub fn wait<'a>(&self, release: &Release<'a>) -> Option<Wait<'a>> {
        release.wait.filter(|wait| !self.unseen || matches!(wait, Wait::Suspended))
    }

    /// Has no time in it, because two observers never see a change at the same instant.
    pub fn stall_id(&self) -> String {
        let counts = format!("{} {} {}", self.retries, self.best, self.fewest_old.unwrap_or(0));
        match self.lent_template.as_deref().filter(|_| self.unseen) {
            Some(template) => digest(&[&self.stage, &counts, template]),
            None => digest(&[&self.stage, &counts]),
        }
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}
