//! Where a release stands: a Rollout's status and its ReplicaSets, as numbers.

use std::collections::BTreeMap;

use super::number::{LARGEST, count};
use super::split::Split;
use super::strategy::Strategy;
use crate::api::InvalidInput;
use crate::api::traffic::Share;
use crate::model::rollout::{POD_HASH_LABEL, Rollout};
use crate::model::{Kind, Node, Object, selector};

/// The size of a ReplicaSet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pods {
    pub wanted: u32,
    pub created: u32,
    pub available: u32,
}

impl Pods {
    /// A ReplicaSet that has reached its size.
    pub fn steady(count: u32) -> Self {
        Self { wanted: count, created: count, available: count }
    }

    fn read(replica_set: Object) -> Result<Self, InvalidInput> {
        Ok(Self {
            wanted: count(replica_set.at("spec.replicas"))?.unwrap_or(1),
            created: count(replica_set.at("status.replicas"))?.unwrap_or(0),
            available: count(replica_set.at("status.availableReplicas"))?.unwrap_or(0),
        })
    }

    fn plus(self, other: Self) -> Self {
        let sum = |a: u32, b: u32| (a + b).min(LARGEST);
        Self {
            wanted: sum(self.wanted, other.wanted),
            created: sum(self.created, other.created),
            available: sum(self.available, other.available),
        }
    }
}

/// How the desired revision stands to the stable one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Revision {
    /// It is newer.
    #[default]
    Updating,
    /// It is the stable one.
    Stable,
    /// It is the stable one, and the recorded weights still name an abandoned canary.
    Reverted,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub revision: Revision,
    /// The index of the current step, at most the number of steps.
    pub step: usize,
    pub aborted: bool,
    pub promote_full: bool,
    /// A pause step or anything else has paused the release.
    pub paused: bool,
    /// `spec.paused` or an inconclusive analysis, which also stop all scaling.
    pub halted: bool,
    pub stable: Option<Pods>,
    /// The new ReplicaSet, or the abandoned one of a reverted release.
    pub canary: Option<Pods>,
    /// All the other ReplicaSets together.
    pub older: Pods,
    /// The weights in the status.
    pub recorded: Option<Split>,
    /// The weights that a running experiment asks for.
    pub experiment: Vec<Share>,
}

impl State {
    pub fn read(rollout: Rollout, strategy: &Strategy, related: &[Object]) -> Result<Self, InvalidInput> {
        let status = rollout.0.status();
        let weights = status.at("canary.weights");
        let current = status.get("currentPodHash").text();
        // A first revision is stable from the start.
        let stable = status.get("stableRS").text().or(current);
        let recorded_canary = weights.at("canary.podTemplateHash").text();
        let (revision, canary) = match () {
            _ if stable != current => (Revision::Updating, current),
            _ if weights.exists() && recorded_canary != current => (Revision::Reverted, recorded_canary),
            _ => (Revision::Stable, None),
        };
        let mut pauses = status.get("pauseConditions").items();
        let mut state = Self {
            revision,
            step: (count(status.get("currentStepIndex"))?.unwrap_or(0) as usize).min(strategy.steps.len()),
            aborted: status.get("abort").is_true(),
            promote_full: status.get("promoteFull").is_true(),
            paused: pauses.clone().next().is_some(),
            halted: rollout.0.at("spec.paused").is_true()
                || pauses.any(|pause| pause.get("reason").str() == Some("InconclusiveAnalysisRun")),
            recorded: weights.present().map(|weights| recorded_split(weights, strategy)).transpose()?,
            ..Self::default()
        };
        state.experiment = experiment_shares(rollout, strategy, state.step, related)?;
        for replica_set in related.iter().filter(|object| is_replica_set_of(rollout, **object)) {
            let pods = Pods::read(*replica_set)?;
            match replica_set.label(POD_HASH_LABEL).text() {
                hash @ Some(_) if hash == stable => state.stable = Some(pods),
                hash @ Some(_) if hash == canary => state.canary = Some(pods),
                _ => state.older = state.older.plus(pods),
            }
        }
        Ok(state)
    }

    pub fn canary_pods(&self) -> Pods {
        self.canary.unwrap_or_default()
    }

    pub fn stable_pods(&self) -> Pods {
        self.stable.unwrap_or_default()
    }

    /// The ReplicaSet of the revision that the spec asks for.
    pub fn desired(&self) -> Option<Pods> {
        if self.revision == Revision::Updating { self.canary } else { self.stable }
    }
}

/// Whether the Rollout owns this ReplicaSet, or would adopt it.
fn is_replica_set_of(rollout: Rollout, object: Object) -> bool {
    if !object.is(Kind::REPLICA_SET) || !object.namespace().may_be(rollout.0.namespace()) {
        return false;
    }
    let owners = object.at("metadata.ownerReferences");
    if owners.is_empty() {
        return object.label(POD_HASH_LABEL).exists()
            && selector::selects(rollout.0.at("spec.selector"), object.at("metadata.labels"));
    }
    let uid = rollout.0.at("metadata.uid").text();
    owners.items().any(|owner| {
        owner.get("kind").str() == Some(Kind::ROLLOUT.name)
            && owner.get("name").str() == Some(rollout.0.name())
            && owner.get("uid").text().zip(uid).is_none_or(|(owner, uid)| owner == uid)
    })
}

fn recorded_split(weights: Node, strategy: &Strategy) -> Result<Split, InvalidInput> {
    let share = |entry: Node| {
        let name = entry.get("serviceName").str().unwrap_or_default().to_owned();
        Ok(Share { name, weight: count(entry.get("weight"))?.unwrap_or(0) })
    };
    let additional =
        weights.get("additional").items().map(share).collect::<Result<Vec<_>, InvalidInput>>()?;
    let canary = count(weights.at("canary.weight"))?.unwrap_or(0);
    Ok(Split::new(strategy.total, canary).with_additional(&additional))
}

/// The weights of the current Experiment's templates, once it is running.
fn experiment_shares(
    rollout: Rollout,
    strategy: &Strategy,
    step: usize,
    related: &[Object],
) -> Result<Vec<Share>, InvalidInput> {
    let name = rollout.0.at("status.canary.currentExperiment").text();
    let running = name
        .and_then(|name| {
            related.iter().find(|object| object.is_named(Kind::EXPERIMENT, rollout.0.namespace(), name))
        })
        .filter(|experiment| experiment.at("status.phase").str() == Some("Running"));
    let so_far = strategy.steps.get(..=step).unwrap_or_default();
    let asked = so_far.iter().rev().find_map(|step| step.node.get("experiment").present());
    let (Some(experiment), Some(asked)) = (running, asked) else { return Ok(Vec::new()) };

    let mut weights = BTreeMap::new();
    for template in asked.get("templates").items() {
        weights.entry(template.get("name").str()).or_insert(count(template.get("weight"))?);
    }
    let share = |status: Node| {
        let template = status.get("name").str();
        let name = status.get("serviceName").text().or(template)?;
        Some(Share { name: name.to_owned(), weight: (*weights.get(&template)?)? })
    };
    Ok(experiment.at("status.templateStatuses").items().filter_map(share).collect())
}
