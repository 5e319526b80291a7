//! The progress verdict.
//!
//! [`Release`] reads what is true at one moment, [`State`] remembers the best so far and keeps the
//! clock, and `reason` puts the two into words.

mod condense;
mod digest;
mod family;
mod pods;
mod reason;
mod release;
mod state;
mod wait;

#[cfg(test)]
mod tests;

use jiff::Timestamp;

pub use self::condense::condense;
use self::release::Release;
use self::state::State;
use crate::api::progress::{Observation, Outcome, Phase, Verdict};
use crate::api::{InvalidInput, Setting};
use crate::model::Document;
use crate::settings::value_of;

/// Judges an observation, given the state that the last step returned for the same workload.
pub fn step(
    state: Option<&str>,
    observation: &Observation,
    settings: &[Setting],
) -> Result<Outcome, InvalidInput> {
    let now: Timestamp = observation.time.parse().map_err(|_| {
        InvalidInput::new(format!("`{}` is not a time like `2026-03-02T09:00:00Z`", observation.time))
    })?;
    let workload = Document::parse(&observation.workload)?;
    let related = Document::parse_all(&observation.related, None)?;
    let release = Release::read(workload.object(), related.iter().map(Document::object), now)?;

    let resumed = value_of(settings, "resumed") == Some("true");
    let saved = state.map(State::parse).transpose()?;
    let state = State::after(saved, &release, now, resumed);
    Ok(Outcome { verdict: verdict(&release, &state, now), state: state.to_text() })
}

fn verdict(release: &Release, state: &State, now: Timestamp) -> Verdict {
    let due = state.due(release.deadline());
    let phase = match () {
        () if state.ended && release.is_aborted() => Phase::Aborted,
        () if state.ended => Phase::Complete,
        () if release.wait.is_some() => Phase::Waiting,
        () if now >= due => Phase::Stalled,
        () => Phase::Progressing,
    };
    let stalled = phase == Phase::Stalled;
    Verdict {
        object: release.workload.id(),
        phase,
        reason: reason::explain(phase, release, state),
        since: stalled.then(|| due.to_string()),
        deadline: (phase == Phase::Progressing).then(|| due.to_string()),
        last_progress: state.progress_at.to_string(),
        revision: release.revision().to_owned(),
        step_index: release.step_index(),
        available_pods: release.pods.available,
        best_pods: state.best,
        wanted_pods: release.pods.wanted,
        abortable: stalled && release.has_way_back(),
        stall_id: stalled.then(|| state.stall_id()),
    }
}
