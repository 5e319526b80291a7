//! The numbers in a Rollout's canary strategy.

use super::number::{count, pods_or_percent};
use super::split::Total;
use crate::api::InvalidInput;
use crate::model::Node;
use crate::model::rollout::Canary;
use crate::releases::{ArgoVersion, Behaviour};

/// A canary strategy with its defaults filled in and every number in range.
#[derive(Debug)]
pub(crate) struct Strategy<'a> {
    pub replicas: u32,
    pub total: Total,
    /// Whether a router divides the traffic. Otherwise each available pod takes an equal part.
    pub routed: bool,
    pub dynamic_stable_scale: bool,
    pub min_pods: u32,
    pub max_surge: u32,
    pub max_unavailable: u32,
    pub threshold: Option<Threshold>,
    /// `abortScaleDownDelaySeconds`, if it is written.
    pub abort_delay_seconds: Option<u32>,
    pub steps: Vec<Step<'a>>,
}

/// `replicaProgressThreshold`: how much of a ReplicaSet must be available.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Threshold {
    Percent(u32),
    Pods(u32),
}

/// One step, with what the steps before it left in force.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step<'a> {
    pub node: Node<'a>,
    /// The weight, if this is a `setWeight` step.
    pub sets_weight: Option<u32>,
    /// The latest `setWeight` so far.
    pub weight: u32,
    /// The latest `setCanaryScale` so far, unless it went back to matching the weight.
    pub pin: Option<Pin<'a>>,
}

/// A `setCanaryScale` that parts the canary's size from its weight.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pin<'a> {
    pub node: Node<'a>,
    pub scale: Scale,
}

/// What a canary's size is worked out from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scale {
    Replicas(u32),
    Weight(u32),
}

impl<'a> Strategy<'a> {
    /// The strategy as it would be with this many replicas, under that release of Argo Rollouts.
    pub fn read(canary: Canary<'a>, replicas: u32, argo: Option<ArgoVersion>) -> Result<Self, InvalidInput> {
        let is_capped = argo.is_some_and(|release| Behaviour::MinPodsWithinReplicas.is_in(release));
        let min_pods = count(canary.0.get("minPodsPerReplicaSet"))?.unwrap_or(0);
        let routed = canary.traffic_routing().is_some();
        let total = count(canary.0.at("trafficRouting.maxTrafficWeight"))?;
        let total = total.and_then(Total::new).unwrap_or(Total::PERCENT);
        let max_surge = pods_or_percent(canary.0.get("maxSurge"), replicas, u64::div_ceil)?;
        let max_unavailable = pods_or_percent(canary.0.get("maxUnavailable"), replicas, u64::div_euclid)?;
        Ok(Self {
            replicas,
            total,
            routed,
            dynamic_stable_scale: routed && canary.0.get("dynamicStableScale").is_true(),
            min_pods: if is_capped { min_pods.min(replicas) } else { min_pods },
            max_surge,
            // With no room either way nothing could ever move.
            max_unavailable: max_unavailable.max((max_surge == 0).into()).min(replicas),
            threshold: Threshold::read(canary.0.get("replicaProgressThreshold"))?,
            abort_delay_seconds: count(canary.0.get("abortScaleDownDelaySeconds"))?,
            steps: read_steps(canary, total)?,
        })
    }

    /// The weight that the step at `index` asks for; past the last step, everything.
    pub fn weight_at(&self, index: usize) -> u32 {
        self.steps.get(index).map_or(self.total.get(), |step| step.weight)
    }

    /// The weight that was in force when the step at `index` began.
    pub fn weight_before(&self, index: usize) -> u32 {
        index.checked_sub(1).map_or(0, |previous| self.weight_at(previous))
    }
}

impl Threshold {
    fn read(field: Node) -> Result<Option<Self>, InvalidInput> {
        let value = field.get("value");
        if !field.exists() || value.int().is_some_and(i64::is_negative) {
            return Ok(None);
        }
        let unit = if field.get("type").str() == Some("Percent") { Self::Percent } else { Self::Pods };
        Ok(Some(unit(count(value)?.unwrap_or(0))))
    }

    pub fn is_met(self, available: u32, needed: u32) -> bool {
        match self {
            Self::Percent(percent) => u64::from(available) * 100 >= u64::from(percent) * u64::from(needed),
            Self::Pods(pods) => available >= pods,
        }
    }
}

fn read_steps<'a>(canary: Canary<'a>, total: Total) -> Result<Vec<Step<'a>>, InvalidInput> {
    let (mut weight, mut pin) = (0, None);
    let mut steps = Vec::new();
    for node in canary.steps() {
        let sets_weight = count(node.get("setWeight"))?.map(|weight| weight.min(total.get()));
        weight = sets_weight.unwrap_or(weight);
        if let Some(body) = node.get("setCanaryScale").present() {
            let scale = count(body.get("replicas"))?.map(Scale::Replicas);
            let scale = scale.or(count(body.get("weight"))?.map(Scale::Weight));
            pin = scale
                .filter(|_| !body.get("matchTrafficWeight").is_true())
                .map(|scale| Pin { node: body, scale });
        }
        steps.push(Step { node, sets_weight, weight, pin });
    }
    Ok(steps)
}
