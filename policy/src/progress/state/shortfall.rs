//! How long the new version has lacked pods. That, and not a stall, is the evidence against it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Time;
use crate::progress::fields::{created_at, later};
use crate::progress::pod::Pod;
use crate::progress::release::Release;

/// The latest spell in which fewer new pods were ready than asked for.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shortfall {
    began: Time,
    /// When pods last went missing. It is after `began` if they came back for a moment in between.
    fell_at: Time,
    /// When they were last all ready again, if they still are.
    mended_at: Option<Time>,
    /// How many were ready when they last all were.
    level: Option<u32>,
}

impl Shortfall {
    /// A first spell began with the stage, at `start`.
    pub(super) fn after(
        saved: Option<Self>,
        release: &Release,
        start: Timestamp,
        has_risen: bool,
        now: Timestamp,
    ) -> Self {
        let from = |time, level| Self { began: Time(time), fell_at: Time(time), mended_at: None, level };
        let pods = &release.pods;
        let mut spell = match saved {
            None => from(start, None),
            Some(saved) if has_risen => from(now, saved.level),
            Some(saved) => saved,
        };
        if !pods.is_short() {
            spell.mended_at.get_or_insert(Time(now));
            spell.level = Some(pods.ready);
        } else if let Some(Time(mended_at)) = spell.mended_at {
            // Pods that have only just been asked for were not lost.
            let was_lost = Some(pods.ready) < spell.level;
            let is_relapse = was_lost && spell.began.0 < mended_at && now < later(mended_at, calm(release));
            spell =
                Self { began: if is_relapse { spell.began } else { Time(now) }, ..from(now, spell.level) };
        }
        spell
    }

    pub(super) fn begin_no_sooner(&mut self, time: Timestamp) {
        (self.began, self.fell_at) = (self.began.max(Time(time)), self.fell_at.max(Time(time)));
    }

    pub(super) fn begin_no_later(&mut self, time: Timestamp) {
        if self.level.is_none() {
            (self.began, self.fell_at) = (self.began.min(Time(time)), self.fell_at.min(Time(time)));
        }
    }

    /// When the spell has lasted a whole deadline. `None` if it is over, or ended before that.
    pub fn due(&self, release: &Release, now: Timestamp) -> Option<Timestamp> {
        let flapping = self.is_flapping(release).then(|| later(self.began.0, release.deadline));
        match self.mended_at {
            Some(Time(at)) => flapping.filter(|due| at >= *due && now < later(at, calm(release))),
            None => flapping.or_else(|| {
                // A pod that replaces another has had less time than the spell.
                let unready = release.pods.seen.iter().filter(|pod| !pod.is_ready());
                let oldest = unready.map(|pod| created_at(pod.0)).min().flatten();
                Some(later(self.fell_at.0.max(oldest.unwrap_or(Timestamp::MIN)), release.deadline))
            }),
        }
    }

    /// When pods that are all ready now will have stayed so for long enough.
    pub fn over_at(&self, release: &Release) -> Option<Timestamp> {
        self.mended_at.filter(|_| self.is_flapping(release)).map(|at| later(at.0, calm(release)))
    }

    /// Whether pods that were once there are missing, and not ones that have yet to start.
    pub fn is_loss(&self, release: &Release) -> bool {
        self.is_flapping(release) || Some(release.pods.ready) < self.level
    }

    /// Pods that are replaced one after another, as nodes are drained, do not flap.
    fn is_flapping(&self, release: &Release) -> bool {
        let has_relapsed = |pod: &Pod| {
            let Some(created) = created_at(pod.0) else { return true };
            // A pod has no `Ready` condition until a kubelet has taken it.
            let changed = pod.readiness_changed_at().unwrap_or(created);
            let has_stayed_ready = pod.is_ready() && changed < self.began.0;
            !has_stayed_ready && (pod.restarts() > 0 || changed >= later(created, calm(release)))
        };
        self.fell_at > self.began && (!release.pods.are_given || release.pods.seen.iter().any(has_relapsed))
    }
}

/// Pods that stay ready for this long have recovered.
fn calm(release: &Release) -> SignedDuration {
    release.deadline / 2
}
