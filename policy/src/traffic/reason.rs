//! Why a split is what it is.

use super::state::State;
use super::strategy::Strategy;
use crate::wording::counted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reason {
    /// No release is under way.
    Settled,
    /// The step has its pods, and so its weight.
    AtStep,
    /// The canary has no available pod.
    NoCanaryPods,
    /// The ReplicaSets are not yet at the size that the step needs.
    Scaling {
        canary_needed: u32,
    },
    /// There are no steps, so traffic moves when the canary becomes stable.
    NoSteps,
    StepsDone,
    PromotingFully,
    Aborting,
    RollingBack,
    /// The stable side is too small for the weight that it is due.
    StableShort {
        needed: u32,
        weight: u32,
    },
    StableMissing,
    /// The caller chose the weight.
    Given,
}

impl Reason {
    /// The `state` of the WIT record.
    pub fn state(self, state: &State) -> &'static str {
        match self {
            Self::Settled => "stable",
            Self::AtStep | Self::NoCanaryPods | Self::Scaling { .. } if state.halted || state.paused => {
                "paused"
            }
            Self::AtStep => "stepping",
            Self::NoCanaryPods | Self::Scaling { .. } => "waiting",
            Self::NoSteps | Self::StepsDone | Self::PromotingFully => "promoting",
            Self::Aborting => "aborting",
            Self::RollingBack => "rolling-back",
            Self::StableShort { .. } | Self::StableMissing => "held",
            Self::Given => "set",
        }
    }

    pub fn in_words(self, strategy: &Strategy, state: &State) -> String {
        let mut words = self.cause(strategy, state);
        let (canary, stable) = (state.canary_pods().available, state.stable_pods().available);
        if !strategy.routed && !matches!(self, Self::Settled | Self::RollingBack) {
            let all = u64::from(canary) + u64::from(stable) + u64::from(state.older.available);
            words +=
                &format!("; with no router traffic follows the pods, and the canary has {canary} of {all}");
        }
        if state.halted {
            words += "; nothing is scaled until the Rollout is resumed";
        }
        words
    }

    fn cause(self, strategy: &Strategy, state: &State) -> String {
        let (canary, stable) = (state.canary_pods(), state.stable_pods());
        let (replicas, steps) = (strategy.replicas, strategy.steps.len());
        let asked = strategy.total.in_words(strategy.weight_at(state.step));
        let step = match state.step + 1 {
            number if number <= steps => format!("step {number} of {steps} asks for {asked}"),
            _ => "every step is done".to_owned(),
        };
        let pods = |count| counted(count, "pod");
        let returning = |what| match strategy.dynamic_stable_scale {
            true => format!(
                "{what}, and traffic returns as stable can take it: {} for {}",
                counted(stable.available, "available pod"),
                counted(replicas, "replica")
            ),
            false => format!("{what}, so all traffic belongs to stable"),
        };
        match self {
            Self::Settled => "no release is under way".to_owned(),
            Self::AtStep | Self::StepsDone if strategy.routed => {
                format!("{step}, and the canary has {} available", pods(canary.available))
            }
            Self::AtStep | Self::StepsDone => step,
            Self::NoCanaryPods => "the canary has no available pod".to_owned(),
            Self::Scaling { canary_needed } => format!(
                "{step}, but the pods are not yet in place: the canary has {} of {} available, and stable has {}",
                canary.available,
                pods(canary_needed),
                stable.created
            ),
            Self::NoSteps => {
                format!("there are no steps, so the canary becomes stable once it has {}", pods(replicas))
            }
            Self::PromotingFully if strategy.dynamic_stable_scale => format!(
                "on a full promotion the weight follows the canary's pods: {} available for {}",
                canary.available,
                counted(replicas, "replica")
            ),
            Self::PromotingFully => {
                format!("a full promotion is waiting for the canary to have {}", pods(replicas))
            }
            Self::Aborting => returning("the release is aborted"),
            Self::RollingBack => returning("the spec is back at the stable revision"),
            Self::StableShort { needed, weight } => format!(
                "the weights stay as they are: stable has {} available, and needs {needed} to take {}",
                pods(stable.available),
                strategy.total.in_words(weight)
            ),
            Self::StableMissing => {
                "the weights stay as they are: the stable ReplicaSet was not given".to_owned()
            }
            Self::Given => "the weight was given, not computed from the pods".to_owned(),
        }
    }
}
