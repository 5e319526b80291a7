//! The split that is right for a state.

use super::reason::Reason;
use super::replicas;
use super::split::Split;
use super::state::{Revision, State};
use super::strategy::Strategy;

pub(crate) fn choose(strategy: &Strategy, state: &State) -> (Split, Reason) {
    if !strategy.routed {
        return (share_of_pods(strategy, state), unrouted_reason(strategy, state));
    }
    let unchanged = || state.recorded.clone().unwrap_or(Split::new(strategy.total, 0));
    let Some(stable) = state.stable else {
        let never_ran = state.revision == Revision::Stable && state.recorded.is_none();
        return (unchanged(), if never_ran { Reason::Settled } else { Reason::StableMissing });
    };

    let (canary, reason) = due_weight(strategy, state);
    let split = Split::new(strategy.total, canary);
    let weight = split.stable();
    let needed = strategy.total.whole_pods_for(weight, strategy.replicas);
    if stable.available < needed && !strategy.threshold.is_some_and(|at| at.is_met(stable.available, needed))
    {
        return (unchanged(), Reason::StableShort { needed, weight });
    }
    match reason {
        Reason::AtStep | Reason::NoCanaryPods | Reason::Scaling { .. } => {
            (split.with_additional(&state.experiment), reason)
        }
        _ => (split, reason),
    }
}

/// The canary's weight, if the stable side can take the rest.
fn due_weight(strategy: &Strategy, state: &State) -> (u32, Reason) {
    let dynamic = strategy.dynamic_stable_scale;
    let available = state.canary_pods().available;
    match state.revision {
        Revision::Reverted if dynamic && state.stable_pods().available < strategy.replicas => {
            (retreating_weight(strategy, state), Reason::RollingBack)
        }
        Revision::Reverted => (0, Reason::RollingBack),
        Revision::Stable => (0, Reason::Settled),
        _ if state.aborted => (retreating_weight(strategy, state), Reason::Aborting),
        _ if available == 0 => (0, Reason::NoCanaryPods),
        _ if state.promote_full && dynamic => {
            (strategy.total.weight_of(available.into(), strategy.replicas.into()), Reason::PromotingFully)
        }
        _ if state.promote_full => (state.recorded.as_ref().map_or(0, Split::canary), Reason::PromotingFully),
        _ if strategy.steps.is_empty() => (0, Reason::NoSteps),
        _ => match step_reason(strategy, state) {
            waiting @ Reason::Scaling { .. } => (strategy.weight_before(state.step), waiting),
            reached => (strategy.weight_at(state.step), reached),
        },
    }
}

/// The canary's weight on the way back to stable, which is never above the recorded one.
fn retreating_weight(strategy: &Strategy, state: &State) -> u32 {
    if !strategy.dynamic_stable_scale || strategy.replicas == 0 || state.desired().is_none() {
        return 0;
    }
    let stable_can_take =
        strategy.total.weight_of(state.stable_pods().available.into(), strategy.replicas.into());
    let uncovered = strategy.total.get() - stable_can_take;
    let next = replicas::target_weight(strategy, state);
    match state.recorded.as_ref().map(Split::canary) {
        None => uncovered.max(next),
        Some(current) if next == 0 => current.min(uncovered),
        Some(current) if uncovered > next => current,
        Some(current) => current.min(next),
    }
}

fn step_reason(strategy: &Strategy, state: &State) -> Reason {
    let goal = replicas::goal(strategy, state);
    let (canary, stable) = (state.canary_pods(), state.stable_pods());
    let canary_ready = match strategy.threshold {
        Some(threshold) => threshold.is_met(canary.available, goal.canary),
        None => canary.wanted == goal.canary && canary.available == goal.canary,
    };
    let stable_ready =
        strategy.dynamic_stable_scale || stable.wanted == goal.stable && stable.created == goal.stable;
    match () {
        _ if !(canary_ready && stable_ready) => Reason::Scaling { canary_needed: goal.canary },
        _ if state.step < strategy.steps.len() => Reason::AtStep,
        _ => Reason::StepsDone,
    }
}

fn share_of_pods(strategy: &Strategy, state: &State) -> Split {
    let canary = if state.revision == Revision::Updating { state.canary_pods().available } else { 0 };
    let all = [canary, state.stable_pods().available, state.older.available].map(u64::from).iter().sum();
    Split::new(strategy.total, strategy.total.weight_of(canary.into(), all))
}

fn unrouted_reason(strategy: &Strategy, state: &State) -> Reason {
    match state.revision {
        Revision::Stable | Revision::Reverted if state.older.wanted > 0 => Reason::RollingBack,
        Revision::Stable | Revision::Reverted => Reason::Settled,
        _ if state.aborted => Reason::Aborting,
        _ if state.promote_full => Reason::PromotingFully,
        _ if strategy.steps.is_empty() => Reason::NoSteps,
        _ => step_reason(strategy, state),
    }
}
