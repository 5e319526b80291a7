//! Runs a canary's steps through the engine, with every pod available as soon as it is asked for.

use super::number::bounded;
use super::replicas::{self, Counts};
use super::split::Split;
use super::state::{Pods, State};
use super::strategy::{Step, Strategy};
use super::weight;
use crate::api::traffic::Share;
use crate::model::Node;

/// Pods, then weight, then the stable side: a step with a router is at rest well within this many rounds.
const MOST_ROUNDS: usize = 8;

/// One step, at rest.
#[derive(Debug)]
pub(crate) struct Moment<'a> {
    pub step: Step<'a>,
    pub split: Split,
    pub pods: Counts,
    /// The most stable and canary pods at once on the way here.
    pub peak: u32,
}

impl<'a> Moment<'a> {
    /// The templates of this step's experiment.
    pub fn experiment_templates(&self) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        templates(self.step)
    }

    /// Whether one `setCanaryScale`, or none, is in force at both.
    pub fn has_same_pin(&self, other: &Self) -> bool {
        match (self.step.pin, other.step.pin) {
            (Some(a), Some(b)) => a.node.is(b.node),
            (a, b) => a.or(b).is_none(),
        }
    }

    /// Whether the release stays at this step for a time.
    pub fn lasts(&self) -> bool {
        ["pause", "analysis", "experiment"].iter().any(|kind| self.step.node.get(kind).exists())
    }
}

impl Strategy<'_> {
    /// The traffic of each of `pods` that share `weight`, where 1 is a pod's traffic between releases.
    pub fn load(&self, weight: u32, pods: u32) -> f64 {
        load(self.total.percent(weight), pods, self.replicas)
    }

    /// Whether the step waits for more available pods than it asks for.
    pub fn never_completes(&self, moment: &Moment) -> bool {
        let waits_for_pods =
            moment.step.sets_weight.is_some() || moment.step.node.get("setCanaryScale").exists();
        waits_for_pods && self.threshold.is_some_and(|at| !at.is_met(moment.pods.canary, moment.pods.canary))
    }
}

/// A moment for each step.
pub(crate) fn rehearse<'a>(strategy: &Strategy<'a>) -> Vec<Moment<'a>> {
    let mut state = State {
        stable: Some(Pods::steady(strategy.replicas)),
        canary: Some(Pods::default()),
        recorded: Some(Split::new(strategy.total, 0)),
        ..State::default()
    };
    let moment = |(index, &step): (usize, &Step<'a>)| {
        state.step = index;
        state.experiment = templates(step).filter_map(share).collect();
        let peak = if strategy.routed { settle(strategy, &mut state) } else { jump(strategy, &mut state) };
        Moment { step, split: weight::choose(strategy, &state).0, pods: sizes(&state), peak }
    };
    strategy.steps.iter().enumerate().map(moment).collect()
}

/// The most pods at once while one pair of sizes becomes another.
pub(crate) fn peak_between(strategy: &Strategy, from: Counts, to: Counts) -> u32 {
    let both = from.canary.max(to.canary) + from.stable.max(to.stable);
    if strategy.routed { both } else { both.min(strategy.replicas + strategy.max_surge) }
}

/// The traffic of each of `pods` that share `percent`, where 1 is its traffic as one of `replicas`.
pub(crate) fn load(percent: f64, pods: u32, replicas: u32) -> f64 {
    if pods == 0 { 0.0 } else { percent * f64::from(replicas) / (100.0 * f64::from(pods)) }
}

/// The pods of an experiment's template.
pub(crate) fn template_pods(template: Node) -> u32 {
    template.get("replicas").int().map_or(1, bounded)
}

/// Lets the engine act until nothing changes, and returns the peak.
fn settle(strategy: &Strategy, state: &mut State) -> u32 {
    let mut peak = 0;
    for _ in 0..MOST_ROUNDS {
        let (split, _) = weight::choose(strategy, state);
        let next = replicas::next(strategy, state, &split);
        peak = peak.max(next.canary + next.stable);
        if next == sizes(state) && state.recorded.as_ref() == Some(&split) {
            break;
        }
        resize(state, next);
        state.recorded = Some(split);
    }
    peak
}

/// Goes straight to the goal, which one pod at a time could take a billion rounds to reach.
fn jump(strategy: &Strategy, state: &mut State) -> u32 {
    let (from, goal) = (sizes(state), replicas::goal(strategy, state));
    resize(state, goal);
    peak_between(strategy, from, goal)
}

fn sizes(state: &State) -> Counts {
    Counts { canary: state.canary_pods().wanted, stable: state.stable_pods().wanted }
}

fn resize(state: &mut State, to: Counts) {
    state.canary = Some(Pods::steady(to.canary));
    state.stable = Some(Pods::steady(to.stable));
}

fn templates(step: Step<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    step.node.at("experiment.templates").items()
}

fn share(template: Node) -> Option<Share> {
    let name = template.get("name").str().unwrap_or_default().to_owned();
    Some(Share { name, weight: bounded(template.get("weight").int()?) })
}
