//! Every state up to 12 replicas.

use serde_json::{Value, json};

use super::{adds_up, rollout};
use crate::model::Document;
use crate::model::rollout::Canary;
use crate::traffic::replicas::{self, Counts};
use crate::traffic::split::Split;
use crate::traffic::state::{Pods, Revision, State};
use crate::traffic::strategy::Strategy;
use crate::traffic::weight;

const MOST_REPLICAS: u32 = 12;

fn for_each_size(canary: Value, check: impl Fn(&Strategy)) {
    let json = rollout(1, canary, json!({})).to_string();
    let document = Document::parse(&json).unwrap();
    for replicas in 0..=MOST_REPLICAS {
        check(&Strategy::read(Canary::of(document.object()).unwrap(), replicas, None).unwrap());
    }
}

/// Each step, and each way of leaving the steps.
fn phases(strategy: &Strategy) -> Vec<State> {
    let at = |step| State { step, ..State::default() };
    let end = at(strategy.steps.len());
    let exits = [
        State { aborted: true, ..at(0) },
        State { aborted: true, ..at(2) },
        State { aborted: true, promote_full: true, ..end.clone() },
        State { promote_full: true, ..end.clone() },
        State { revision: Revision::Reverted, ..end.clone() },
        State { revision: Revision::Stable, ..end },
    ];
    (0..=strategy.steps.len()).map(at).chain(exits).collect()
}

/// Every count of available pods up to a surplus of two, both settled and on the way to `replicas`.
fn sizes(replicas: u32) -> impl Iterator<Item = Pods> + Clone {
    (0..=replicas + 2)
        .flat_map(move |available| [Pods::steady(available), Pods { available, ..Pods::steady(replicas) }])
}

fn for_each_state(strategy: &Strategy, recorded: &[Option<u32>], check: impl Fn(&State, &Split, Counts)) {
    for mut state in phases(strategy) {
        for (stable, canary) in
            sizes(strategy.replicas).flat_map(|a| sizes(strategy.replicas).map(move |b| (a, b)))
        {
            for weight in recorded {
                state.recorded = weight.map(|weight| Split::new(strategy.total, weight));
                (state.stable, state.canary) = (Some(stable), Some(canary));
                let (split, _) = weight::choose(strategy, &state);
                assert!(adds_up(&split.clone().into()), "{state:?}");
                check(&state, &split, replicas::next(strategy, &state, &split));
            }
        }
    }
}

fn check_routed(strategy: &Strategy) {
    for_each_state(strategy, &[None, Some(0), Some(10), Some(50), Some(100)], |state, split, counts| {
        let replicas = strategy.replicas;
        let before = state.recorded.clone().unwrap_or(Split::new(strategy.total, 0));
        let retreating = state.aborted || state.revision != Revision::Updating;
        if retreating && state.recorded.is_some() {
            assert!(split.canary() <= before.canary(), "a retreat raised the weight: {state:?}");
        }
        if split.canary() > before.canary() && !retreating {
            assert!(state.canary_pods().available > 0, "weight went to an empty canary: {state:?}");
        }
        if split.stable() > before.stable() {
            let needed = split.stable() * replicas / 100;
            assert!(state.stable_pods().available >= needed, "weight went to a small stable: {state:?}");
        }
        assert!(counts.stable * 100 >= split.stable() * replicas, "stable is too small: {state:?}");
        if retreating && split.canary() > 0 && state.canary_pods().wanted > 0 && replicas > 0 {
            assert!(counts.canary > 0, "a canary with traffic lost its pods: {state:?}");
        }
    });
}

fn routed(dynamic: bool, min_pods: u32) -> Value {
    json!({
        "trafficRouting": {"smi": {}}, "dynamicStableScale": dynamic, "minPodsPerReplicaSet": min_pods,
        "steps": [
            {"setWeight": 10}, {"setCanaryScale": {"replicas": 3}}, {"setWeight": 33},
            {"setCanaryScale": {"matchTrafficWeight": true}}, {"setWeight": 90},
        ],
    })
}

#[test]
fn a_fixed_stable_keeps_every_invariant() {
    for_each_size(routed(false, 0), check_routed);
}

#[test]
fn a_dynamic_stable_keeps_every_invariant() {
    for_each_size(routed(true, 0), check_routed);
    for_each_size(routed(true, 2), check_routed);
}

fn unrouted(surge: u32, unavailable: u32) -> Value {
    json!({"maxSurge": surge, "maxUnavailable": unavailable, "steps": [{"setWeight": 10}, {"setWeight": 50}, {"setWeight": 90}]})
}

const LIMITS: [(u32, u32); 4] = [(1, 0), (0, 1), (3, 3), (0, 0)];

#[test]
fn with_no_router_no_move_passes_the_limits() {
    for (surge, unavailable) in LIMITS {
        for_each_size(unrouted(surge, unavailable), |strategy| {
            for_each_state(strategy, &[None], |state, _, counts| {
                let (canary, stable) = (state.canary_pods(), state.stable_pods());
                if state.revision != Revision::Updating {
                    return assert!(counts.canary == 0 && counts.stable <= strategy.replicas, "{state:?}");
                }
                let most = (strategy.replicas + surge).max(canary.wanted + stable.wanted);
                assert!(counts.canary + counts.stable <= most, "too many pods: {counts:?} {state:?}");
                assert!(
                    !state.aborted || counts.canary <= canary.wanted,
                    "an abort grew the canary: {state:?}"
                );
                let healthy = canary.available == canary.wanted && stable.available == stable.wanted;
                let left = counts.canary.min(canary.wanted) + counts.stable.min(stable.wanted);
                let least = (strategy.replicas - strategy.max_unavailable).min(canary.wanted + stable.wanted);
                assert!(!healthy || left >= least, "too few pods: {counts:?} {state:?}");
            });
        });
    }
}

#[test]
fn with_no_router_every_step_reaches_its_goal() {
    for (surge, unavailable) in LIMITS {
        for_each_size(unrouted(surge, unavailable), |strategy| {
            let mut counts = Counts { canary: 0, stable: strategy.replicas };
            for step in 0..=strategy.steps.len() {
                let state = |counts: Counts| {
                    let (canary, stable) =
                        (Some(Pods::steady(counts.canary)), Some(Pods::steady(counts.stable)));
                    State { step, canary, stable, ..State::default() }
                };
                for _ in 0..4 * MOST_REPLICAS {
                    counts = replicas::next(strategy, &state(counts), &Split::new(strategy.total, 0));
                }
                assert_eq!(counts, replicas::goal(strategy, &state(counts)), "step {step} of {strategy:?}");
            }
            assert_eq!(counts, Counts { canary: strategy.replicas, stable: 0 });
        });
    }
}
