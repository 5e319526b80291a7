//! Where a release stands, given what is true now and what is remembered.

use jiff::{SignedDuration, Timestamp};

use super::blame::Sick;
use super::fields::later;
use super::reason;
use super::release::Release;
use super::state::State;
use super::wait::Wait;
use crate::api::progress::{Phase, Verdict};

/// The controller looks again every 20 seconds for an object that was applied after the Rollout.
const GRACE_FOR_A_REFERENCE: SignedDuration = SignedDuration::from_secs(30);

/// What a release stalls for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Rejected,
    NoProgress,
    /// New pods have been down for a deadline, during a wait.
    PodsDown,
    /// A timed pause should have ended at this time.
    PauseOverdue(Timestamp),
    WeightMissed,
}

pub(super) struct Standing<'a> {
    pub release: &'a Release<'a>,
    pub state: &'a State,
    pub now: Timestamp,
    pub phase: Phase,
    /// The first stall that has come or will come, if nothing changes.
    pub due: Option<(Timestamp, Cause)>,
    pub sick: Sick,
    /// When there is enough evidence against the new version, if nothing changes.
    blamed_at: Option<Timestamp>,
}

impl<'a> Standing<'a> {
    pub fn of(release: &'a Release<'a>, state: &'a State, now: Timestamp) -> Self {
        let blamed_at = state.shortfall.as_ref().and_then(|shortfall| shortfall.due(release, now));
        let (wait, rejected) = (state.wait(release), rejection_due(release, state));
        let has_ended = state.ended && rejected.is_none();
        let dues = match wait {
            _ if state.ended => [None; 3],
            None => [Some((state.due(release), Cause::NoProgress)), None, None],
            // Whoever set `spec.paused` has taken the release in hand.
            Some(Wait::Suspended) => [None; 3],
            Some(wait) => [
                blamed_at.filter(|_| are_pods_failing(release, state)).map(|at| (at, Cause::PodsDown)),
                pause_end(wait, state).map(|end| (later(end, release.deadline), Cause::PauseOverdue(end))),
                state.weight_missed_at.map(|at| (later(at.0, release.deadline), Cause::WeightMissed)),
            ],
        };
        let due = rejected.map(|at| (at, Cause::Rejected)).into_iter().chain(dues.into_iter().flatten());
        let due = due.min_by_key(|(at, _)| *at);
        let phase = match () {
            () if has_ended && release.is_aborted => Phase::Aborted,
            () if has_ended => Phase::Complete,
            () if due.is_some_and(|(at, _)| now >= at) => Phase::Stalled,
            () if wait.is_some() && rejected.is_none() => Phase::Waiting,
            () => Phase::Progressing,
        };
        let sick = Sick::of(release, blamed_at.is_some() && !release.pods.is_short(), now);
        Self { release, state, now, phase, due, sick, blamed_at }
    }

    pub fn verdict(&self) -> Verdict {
        let (release, state) = (self.release, self.state);
        let due_if = |phase| self.due.filter(|_| self.phase == phase).map(|(at, _)| at.to_string());
        Verdict {
            object: release.workload.id(),
            phase: self.phase,
            reason: reason::explain(self),
            since: due_if(Phase::Stalled),
            deadline: due_if(Phase::Progressing),
            last_progress: state.progress_at.0.to_string(),
            revision: release.revision.to_owned(),
            step_index: release.step_index(),
            available_pods: release.pods.available,
            best_pods: state.best,
            wanted_pods: release.pods.wanted,
            abortable: self.abortable_at().is_some_and(|at| self.now >= at),
            stall_id: (self.phase == Phase::Stalled).then(|| state.stall_id()),
        }
    }

    pub fn cause(&self) -> Option<Cause> {
        self.due.filter(|_| self.phase == Phase::Stalled).map(|(_, cause)| cause)
    }

    /// When the verdict, or whether to abort, changes although no object does.
    pub fn changes_at(&self) -> Option<Timestamp> {
        let recovered_at =
            self.state.shortfall.as_ref().and_then(|shortfall| shortfall.over_at(self.release));
        let times = match (self.phase, self.state.wait(self.release)) {
            (Phase::Complete | Phase::Aborted, _) => [None; 2],
            (Phase::Stalled, _) => [self.abortable_at(), recovered_at.filter(|_| self.may_abort())],
            (_, Some(Wait::ScaleDownDelay { until })) => [Some(until), self.due.map(|(at, _)| at)],
            _ => [self.due.map(|(at, _)| at), None],
        };
        times.into_iter().flatten().filter(|at| *at > self.now).min()
    }

    fn abortable_at(&self) -> Option<Timestamp> {
        self.blamed_at.filter(|_| self.may_abort() && self.sick == Sick::New)
    }

    fn may_abort(&self) -> bool {
        self.phase == Phase::Stalled
            && self.release.has_way_back()
            && matches!(self.sick, Sick::New | Sick::Neither)
    }
}

fn rejection_due(release: &Release, state: &State) -> Option<Timestamp> {
    let (rejection, at) = (release.rejection()?, state.rejected_at?.0);
    let grace = GRACE_FOR_A_REFERENCE.min(release.deadline);
    // The status does not say which version of a `workloadRef` was rejected.
    let observed = release.workload.at("status.workloadObservedGeneration").to_string();
    let may_be_mended =
        release.lender.is_some_and(|lender| lender.at("metadata.generation").to_string() != observed);
    Some(match () {
        () if may_be_mended => later(at.max(state.progress_at.0), grace),
        () if rejection.message.is_some_and(|message| message.contains("not found")) => later(at, grace),
        () => at,
    })
}

/// A release may pause before all of its pods have started.
fn are_pods_failing(release: &Release, state: &State) -> bool {
    state.shortfall.as_ref().is_some_and(|shortfall| shortfall.is_loss(release))
        || release.pods.seen.iter().any(|pod| pod.trouble().is_some())
}

/// When a timed pause should end. `spec.paused` holds it past its time.
pub(super) fn pause_end(wait: Wait, state: &State) -> Option<Timestamp> {
    let Wait::Pause { began, length: Some(length), .. } = wait else { return None };
    let end = later(began.or(state.waiting_since.map(|since| since.0))?, length);
    Some(state.unsuspended_at.map_or(end, |at| end.max(at.0)))
}
