//! The replica counts that are right for a state.

mod routed;
mod unrouted;

pub(crate) use routed::abort_delay_seconds;

use super::split::Split;
use super::state::State;
use super::strategy::{Scale, Strategy};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Counts {
    pub canary: u32,
    pub stable: u32,
}

/// The sizes to give the ReplicaSets now, while traffic is divided as in `split`.
pub(crate) fn next(strategy: &Strategy, state: &State, split: &Split) -> Counts {
    match () {
        _ if state.halted => {
            Counts { canary: state.canary_pods().wanted, stable: state.stable_pods().wanted }
        }
        _ if strategy.routed => routed::next(strategy, state, split),
        _ => unrouted::next(strategy, state),
    }
}

/// The sizes that the current step is heading for.
pub(crate) fn goal(strategy: &Strategy, state: &State) -> Counts {
    if strategy.routed { routed::goal(strategy, state) } else { unrouted::goal(strategy, state) }
}

/// The weight that the release is heading for. An abort with `dynamicStableScale` retraces the steps,
/// so that stable does not have to start all its pods at once.
pub(crate) fn target_weight(strategy: &Strategy, state: &State) -> u32 {
    if !state.aborted {
        return strategy.weight_at(state.step);
    }
    let (true, Some(desired), Some(stable)) = (strategy.dynamic_stable_scale, state.desired(), state.stable)
    else {
        return 0;
    };
    let not_yet_stable = desired.available.max(strategy.replicas.saturating_sub(stable.available));
    let mut weights = strategy.steps.iter().rev().filter_map(|step| step.sets_weight);
    weights.find(|weight| strategy.total.pods_for(*weight, strategy.replicas) < not_yet_stable).unwrap_or(0)
}

/// What the canary's size follows.
fn scale(strategy: &Strategy, state: &State) -> Scale {
    // `abortScaleDownDelaySeconds: 0` asks for a pinned canary to outlive an abort.
    let pins_hold = strategy.routed && (!state.aborted || strategy.abort_delay_seconds == Some(0));
    match strategy.steps.get(state.step).and_then(|step| step.pin) {
        _ if state.promote_full && !state.aborted => Scale::Weight(strategy.total.get()),
        Some(pin) if pins_hold => pin.scale,
        _ => Scale::Weight(target_weight(strategy, state)),
    }
}
