//! How an observation changes the state.

use jiff::{SignedDuration, Timestamp};

use super::{Shortfall, State, Time, VERSION};
use crate::model::Kind;
use crate::progress::fields::{condition, later, progressing_for};
use crate::progress::release::Release;
use crate::progress::wait::Wait;

impl State {
    /// The state once `release` has been seen. `resumed` says that changes may have been missed.
    pub fn after(saved: Option<Self>, release: &Release, now: Timestamp, resumed: bool) -> Self {
        let saw_wanted = !resumed && saved.as_ref().is_some_and(|saved| saved.saw_wanted);
        let lent_template = release.lent_template();
        let fresh = |retries, joined| Self { joined, ..Self::fresh(release, retries, now) };
        let mut state = match saved {
            None => fresh(0, true),
            Some(saved) if saved.was_retried(release, resumed) => {
                fresh(saved.retries.wrapping_add(1), resumed)
            }
            Some(saved) if saved.stage != release.stage => fresh(saved.retries, resumed),
            Some(saved)
                if saved.lent_template.as_ref().zip(lent_template.as_ref()).is_some_and(|(a, b)| a != b) =>
            {
                Self { lagging: true, ..fresh(saved.retries, false) }
            }
            Some(saved) if saved.was_reopened(release, resumed) => fresh(saved.retries, resumed),
            Some(saved) => saved,
        };
        state.lent_template = lent_template.or(state.lent_template);
        (state.aborted, state.saw_wanted) = (release.is_aborted, saw_wanted);
        state.rejected_at = release
            .rejection()
            .map(|rejection| rejection.at.map(Time).or(state.rejected_at).unwrap_or(Time(now)));
        if !state.ended {
            if let Some(created) = release.created_at().filter(|_| resumed) {
                state.begin_no_sooner(created.min(now));
            }
            state.observe(release, now);
        }
        // Pods that come after this are the first of their kind, and have to prove themselves.
        if state.ended && !state.aborted && release.replicas == 0 {
            state.best = 0;
        }
        state
    }

    fn fresh(release: &Release, retries: u32, now: Timestamp) -> Self {
        let (stage, now) = (release.stage.clone(), Time(now));
        Self {
            version: VERSION,
            stage,
            retries,
            progress_at: now,
            clock_start: now,
            unseen: true,
            ..Self::default()
        }
    }

    /// Nothing tells an unseen retry from an unseen pause, so both get the benefit of the doubt.
    fn was_retried(&self, release: &Release, resumed: bool) -> bool {
        let taken_up_unseen = resumed && !self.ended && release.taken_up_at().map(Time) > self.taken_up_at;
        (self.aborted || taken_up_unseen) && !release.is_aborted
    }

    fn was_reopened(&self, release: &Release, resumed: bool) -> bool {
        // In a gap it may have been scaled to zero and back.
        let is_unproven = release.replicas > 0 && (self.best == 0 || resumed && release.pods.available == 0);
        let is_undone = !self.aborted && (!release.is_promoted || is_unproven);
        let was_mended = self.rejected_at.is_some() && release.rejection().is_none();
        was_mended || self.ended && (is_undone || resumed && !release.is_observed)
    }

    /// Whoever saved the state may have had a slow clock.
    fn begin_no_sooner(&mut self, time: Timestamp) {
        self.progress_at = self.progress_at.max(Time(time));
        self.clock_start = self.clock_start.max(Time(time));
        self.waiting_since = self.waiting_since.map(|since| since.max(Time(time)));
        self.shortfall.iter_mut().for_each(|shortfall| shortfall.begin_no_sooner(time));
    }

    fn observe(&mut self, release: &Release, now: Timestamp) {
        // Until the controller catches up, the status may count the pods of the last release.
        let is_observed = self.is_observed(release);
        let is_first_count = self.unseen && is_observed;
        self.unseen &= !is_observed;
        self.taken_up_at = self.taken_up_at.max(release.taken_up_at().map(Time));
        self.keep_clock(release, now);
        if !is_observed {
            return;
        }
        let has_risen = self.count_pods(release, now);
        let may_have_finished = self.joined && is_first_count || self.rolled;
        self.joined &= (is_first_count || !has_risen) && self.waiting_since.is_none();
        self.shortfall =
            Some(Shortfall::after(self.shortfall.take(), release, self.clock_start.0, has_risen, now));
        self.weight_missed_at = release.missed_weight.map(|_| self.weight_missed_at.unwrap_or(Time(now)));
        if let Some(timeout) = release.timeout().filter(|_| self.joined) {
            self.begin_no_later(later(timeout.at.unwrap_or(now).min(now), -release.deadline));
        }
        self.rolled |= release.replicas > 0
            && release.workload.is(Kind::DEPLOYMENT)
            && condition(release.workload, "Progressing").is_some()
            && progressing_for(release.workload, "NewReplicaSetAvailable").is_none();
        self.ended =
            release.is_aborted || release.is_finished || may_have_finished && release.finished_before;
    }

    /// For a stage that is known to have begun before it was first seen.
    pub(super) fn begin_no_later(&mut self, time: Timestamp) {
        self.progress_at = self.progress_at.min(Time(time));
        self.clock_start = self.clock_start.min(Time(time));
        self.shortfall.iter_mut().for_each(|shortfall| shortfall.begin_no_later(time));
    }

    /// A wait lasts until the first observation without it.
    fn keep_clock(&mut self, release: &Release, now: Timestamp) {
        let wait = self.wait(release);
        let was_suspended = std::mem::replace(&mut self.suspended, matches!(wait, Some(Wait::Suspended)));
        if was_suspended && !self.suspended {
            self.unsuspended_at = Some(Time(now));
        }
        match (wait, self.waiting_since) {
            (Some(wait), None) => {
                self.waiting_since = Some(Time(wait.began().unwrap_or(now).min(now)).max(self.clock_start));
            }
            (None, Some(Time(began))) => {
                // A wait does not give back a deadline that had already passed.
                if began < self.due(release) {
                    let waited = now.duration_since(began).max(SignedDuration::ZERO);
                    self.clock_start = Time(self.clock_start.0.checked_add(waited).unwrap_or(now));
                }
                self.waiting_since = None;
            }
            _ => {}
        }
    }

    /// Returns whether there is a new best.
    fn count_pods(&mut self, release: &Release, now: Timestamp) -> bool {
        let (available, ready, old) = (release.pods.available, release.pods.ready, release.pods.old);
        // Once every new pod is up, all that is left to do is to retire the old ones.
        let retired = release.has_all_pods() && self.fewest_old.is_some_and(|fewest| old < fewest);
        let is_readier = ready > self.best_ready.max(self.best) && !release.min_ready().is_zero();
        let has_risen = available > self.best || is_readier || retired;
        if has_risen {
            self.progress_at = self.progress_at.max(Time(now));
            self.clock_start = self.clock_start.max(Time(now));
            self.waiting_since = self.waiting_since.map(|_| self.clock_start);
        }
        if release.has_all_pods() {
            self.fewest_old = Some(self.fewest_old.map_or(old, |fewest| fewest.min(old)));
        }
        self.falls = self.falls.saturating_add((available < self.latest).into());
        (self.best, self.best_ready) = (self.best.max(available), self.best_ready.max(ready));
        self.latest = available;
        has_risen
    }
}
