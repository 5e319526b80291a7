//! Replica counts when a router divides the traffic.

use super::{Counts, scale};
use crate::traffic::number::LARGEST;
use crate::traffic::split::Split;
use crate::traffic::state::{Revision, State};
use crate::traffic::strategy::{Scale, Strategy};

const DEFAULT_ABORT_DELAY_SECONDS: u32 = 30;

pub(super) fn goal(strategy: &Strategy, state: &State) -> Counts {
    let dynamic = strategy.dynamic_stable_scale;
    let (canary, weight) = match scale(strategy, state) {
        Scale::Replicas(count) if dynamic => (at_least_min_pods(strategy, count), 0),
        Scale::Replicas(count) => (count, 0),
        Scale::Weight(weight) => (pods_for(strategy, weight), weight),
    };
    let rest = strategy.total.get().saturating_sub(weight);
    Counts { canary, stable: if dynamic { pods_for(strategy, rest) } else { strategy.replicas } }
}

pub(super) fn next(strategy: &Strategy, state: &State, split: &Split) -> Counts {
    let present = state.canary_pods().wanted;
    if state.revision != Revision::Updating {
        let canary = if split.canary() > 0 { present } else { 0 };
        return Counts { canary, stable: at_least_min_pods(strategy, strategy.replicas) };
    }
    let Counts { mut canary, mut stable } = goal(strategy, state);
    if strategy.dynamic_stable_scale {
        // Stable shrinks only after its traffic has been seen to go.
        let carried = split.stable().max(state.recorded.as_ref().map_or(0, Split::stable));
        stable = stable.max(pods_for(strategy, carried));
    }
    if state.aborted {
        let stable_is_short = state.stable_pods().available < strategy.replicas;
        canary = match () {
            _ if stable_is_short && abort_delay_seconds(strategy) > 0 => present,
            _ if strategy.dynamic_stable_scale => canary.max(pods_for(strategy, split.canary())),
            _ if split.canary() > 0 => canary.max(present),
            _ => canary,
        };
    }
    Counts { canary, stable }
}

/// How long an aborted canary keeps its pods once stable has all of its own.
pub(crate) fn abort_delay_seconds(strategy: &Strategy) -> u32 {
    match strategy.abort_delay_seconds {
        _ if !strategy.routed => 0,
        Some(seconds) => seconds,
        None if strategy.dynamic_stable_scale => 0,
        None => DEFAULT_ABORT_DELAY_SECONDS,
    }
}

fn pods_for(strategy: &Strategy, weight: u32) -> u32 {
    at_least_min_pods(strategy, strategy.total.pods_for(weight, strategy.replicas).min(LARGEST))
}

fn at_least_min_pods(strategy: &Strategy, count: u32) -> u32 {
    if count == 0 { 0 } else { count.max(strategy.min_pods) }
}
