//! What a watcher knows of one release.

use jiff::Timestamp;
use rollguard_runtime::progress::{Decision, Phase, Verdict};

#[derive(Default)]
pub struct Release {
    pub uid: String,
    /// The index of the source that its workload comes from.
    pub source: usize,
    pub state: Option<String>,
    /// The state that the cluster holds.
    pub saved: Option<String>,
    pub verdict: Option<Verdict>,
    pub decision: Option<Decision>,
    /// Whether its verdict will change, or an abort come due, if nothing else does.
    pub is_timed: bool,
    /// The last verdict that the user was told of, or spared.
    pub shown: Option<Verdict>,
    /// The stall that has been confirmed and announced.
    pub handled: Option<String>,
    /// When a request about its stall may be tried again.
    pub retry_at: Timestamp,
    /// Whether changes may be missed before the next version of the workload arrives.
    pub expects_gap: bool,
    /// Whether a version has arrived after a gap, and is yet to be judged.
    pub resumed: bool,
    /// When to judge it again even if nothing changes.
    pub due: Option<Timestamp>,
    pub judged_at: Timestamp,
}

impl Release {
    /// Whether it is stalled, and there is something left to do about it.
    pub fn has_open_stall(&self, abort: bool) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| {
            verdict.phase == Phase::Stalled
                && (verdict.stall_id != self.handled || abort && verdict.abortable)
        })
    }

    /// Whether a gate is done with it. One that may abort stays until it knows whether to.
    pub fn has_settled(&self, abort: bool) -> bool {
        let is_stalled = self.verdict.as_ref().is_some_and(|verdict| verdict.phase == Phase::Stalled);
        let may_be_aborted = abort && is_stalled && self.is_timed;
        matches!(self.decision, Some(Decision::Pass | Decision::Fail))
            && !self.has_open_stall(abort)
            && !may_be_aborted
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
