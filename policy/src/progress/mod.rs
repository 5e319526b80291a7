//! The progress verdict.
//!
//! [`Release`] reads what is true at one moment, [`State`] remembers the best so far and keeps the
//! clocks, and [`Standing`] judges the two. `reason` and `account` put that into words.

mod account;
mod blame;
mod condense;
mod digest;
mod family;
mod fields;
mod gate;
mod needs;
mod pod;
mod pods;
mod reason;
mod release;
mod standing;
mod state;
mod template;
mod wait;
mod words;

#[cfg(test)]
mod tests;

use jiff::Timestamp;

pub use self::condense::condense;
use self::gate::Goal;
pub use self::needs::{explain_references, references};
use self::release::Release;
use self::standing::Standing;
use self::state::State;
use crate::api::progress::{Account, Observation, Outcome, Ruling};
use crate::api::{InvalidInput, Setting};
use crate::model::{Document, Object};
use crate::settings::value_of;

/// Judges an observation, given the state that the last step returned for the same workload.
pub fn step(
    state: Option<&str>,
    observation: &Observation,
    settings: &[Setting],
) -> Result<Outcome, InvalidInput> {
    with_release(observation, None, |release, _, now| {
        let state = advance(state, release, now, settings)?;
        Ok(Outcome { verdict: Standing::of(release, &state, now).verdict(), state: state.to_text() })
    })
}

/// As [`step`], with what a pipeline that waits for the release should do.
pub fn gate(
    state: Option<&str>,
    observation: &Observation,
    settings: &[Setting],
) -> Result<Ruling, InvalidInput> {
    with_release(observation, None, |release, _, now| {
        let (mut state, goal) = (advance(state, release, now, settings)?, Goal::of(settings));
        state.saw_wanted |= goal.is_named_and_met(release);
        let standing = Standing::of(release, &state, now);
        let (verdict, decision) = goal.decide(&standing);
        let look_again = standing.changes_at().map(|time| time.to_string());
        Ok(Ruling { outcome: Outcome { verdict, state: state.to_text() }, decision, look_again })
    })
}

/// Why a release stands where it does, and what to do next. With no state, the objects' own times count.
pub fn explain(
    state: Option<&str>,
    observation: &Observation,
    settings: &[Setting],
) -> Result<Account, InvalidInput> {
    with_release(observation, value_of(settings, "namespace"), |release, related, now| {
        let state = match state {
            Some(_) => advance(state, release, now, settings)?,
            None => State::at_a_glance(release, now),
        };
        Ok(account::of(&Standing::of(release, &state, now), related))
    })
}

fn advance(
    saved: Option<&str>,
    release: &Release,
    now: Timestamp,
    settings: &[Setting],
) -> Result<State, InvalidInput> {
    let resumed = value_of(settings, "resumed") == Some("true");
    Ok(State::after(saved.map(State::parse).transpose()?, release, now, resumed))
}

fn with_release<T>(
    observation: &Observation,
    namespace: Option<&str>,
    answer: impl for<'a> FnOnce(&'a Release<'a>, &'a [Object<'a>], Timestamp) -> Result<T, InvalidInput>,
) -> Result<T, InvalidInput> {
    let now: Timestamp = observation.time.parse().map_err(|_| {
        InvalidInput::new(format!("`{}` is not a time like `2026-03-02T09:00:00Z`", observation.time))
    })?;
    let workload = Document::parse(&observation.workload)?.in_namespace(namespace);
    let related = Document::parse_all(&observation.related, namespace)?;
    let related: Vec<_> = related.iter().map(Document::object).collect();
    answer(&Release::read(workload.object(), &related, now)?, &related, now)
}
