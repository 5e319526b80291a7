//! Counts the pods of one side of a release, from the best source at hand.

use super::family::{belongs_to, pod_hash};
use super::fields::{DEPLOYMENT_REVISION, count, desired_replicas, numeral};
use super::pod::Pod;
use super::template::template_digest;
use crate::model::rollout::Rollout;
use crate::model::{Kind, Object};

/// One side's share of a workload.
#[derive(Default)]
pub(super) struct Pods<'a> {
    pub replica_set: Option<Object<'a>>,
    /// The Pods that were given, less those on their way out.
    pub seen: Vec<Pod<'a>>,
    /// Whether any Pod of the workload was given, so that an empty `seen` means that there is none.
    pub are_given: bool,
    pub available: u32,
    /// Those that are available, and those that are waiting out `minReadySeconds`.
    pub ready: u32,
    pub wanted: u32,
    /// Pods of every other revision.
    pub old: u32,
}

/// A workload's own ReplicaSets and Pods.
pub(super) struct Family<'a> {
    workload: Object<'a>,
    pub replica_sets: Vec<Object<'a>>,
    pods: Vec<Pod<'a>>,
}

impl Pods<'_> {
    pub fn is_short(&self) -> bool {
        self.ready < self.wanted
    }
}

impl<'a> Family<'a> {
    pub fn of(workload: Object<'a>, related: &[Object<'a>]) -> Self {
        let members = |kind| {
            related.iter().copied().filter(move |member| member.is(kind) && belongs_to(*member, workload))
        };
        let pods = members(Kind::POD).map(Pod).filter(|pod| pod.is_alive()).collect();
        Self { workload, replica_sets: members(Kind::REPLICA_SET).collect(), pods }
    }

    /// The pods of the revision being released.
    pub fn new_pods(&self) -> Pods<'a> {
        let workload = self.workload;
        if workload.is(Kind::DAEMON_SET) {
            return self.daemon_pods();
        }
        let is_rollout = workload.is(Kind::ROLLOUT);
        let (replica_set, hash) = if is_rollout {
            let hash = workload.at("status.currentPodHash").text();
            (hash.and_then(|hash| self.replica_set(hash)), hash)
        } else {
            let replica_set = self.newest_of_deployment();
            (replica_set, replica_set.and_then(pod_hash))
        };
        let updated = count(workload.at("status.updatedReplicas"));
        let old = count(workload.at("status.replicas")).saturating_sub(updated);
        let pods = match replica_set {
            Some(set) => self.pods_of(set),
            None => self.new_pods_by_status(hash, updated, old),
        };
        let wanted = if is_rollout { pods.wanted } else { desired_replicas(workload) };
        Pods { old, wanted, are_given: !self.pods.is_empty(), ..pods }
    }

    /// The pods that serve if the release is given up; `None` if there are none, or no telling.
    pub fn stable_pods(&self, new: &Pods) -> Option<Pods<'a>> {
        let workload = self.workload;
        let hash = workload.at("status.stableRS").text();
        let is_other = |set: &&Object| new.replica_set.is_some_and(|new| new.name() != set.name());
        let replica_set = match hash {
            Some(hash) => self.replica_set(hash),
            None => {
                self.replica_sets.iter().filter(is_other).copied().max_by_key(|set| desired_replicas(*set))
            }
        };
        if let Some(set) = replica_set {
            return Some(self.pods_of(set)).filter(|pods| pods.wanted > 0);
        }
        // A blue-green status counts only the active ReplicaSet as available.
        let all = count(workload.at("status.availableReplicas"));
        let available = if is_blue_green(workload) { all } else { all.saturating_sub(new.available) };
        let (available, seen) = (available.min(new.old), self.with_hash(hash));
        let pods = Pods { seen, available, ready: available, wanted: new.old, ..Pods::default() };
        (new.old > 0 && !is_active(workload)).then_some(pods)
    }

    fn replica_set(&self, hash: &str) -> Option<Object<'a>> {
        self.replica_sets.iter().copied().find(|set| pod_hash(*set) == Some(hash))
    }

    fn with_hash(&self, hash: Option<&str>) -> Vec<Pod<'a>> {
        self.pods.iter().copied().filter(|pod| pod_hash(pod.0) == hash).collect()
    }

    fn pods_of(&self, set: Object<'a>) -> Pods<'a> {
        let (seen, available) = (self.with_hash(pod_hash(set)), count(set.at("status.availableReplicas")));
        let by_pods = ready_among(&seen, count(set.at("status.replicas")));
        let ready = count(set.at("status.readyReplicas")).max(available).max(by_pods);
        Pods {
            replica_set: Some(set),
            seen,
            available,
            ready,
            wanted: desired_replicas(set),
            ..Pods::default()
        }
    }

    /// Only pods that cannot be old ones count, so that no change among those looks like a new pod.
    fn new_pods_by_status(&self, hash: Option<&str>, updated: u32, old: u32) -> Pods<'a> {
        let (workload, seen) = (self.workload, self.with_hash(hash));
        let surely_new = |path| count(workload.at(path)).saturating_sub(old).min(updated);
        let by_pods =
            ready_among(&seen, if workload.at("status.replicas").exists() { updated } else { u32::MAX });
        let available = match count(workload.at("status.availableReplicas")) {
            active if is_blue_green(workload) && is_active(workload) && active <= updated => active,
            _ => surely_new("status.availableReplicas"),
        };
        let available =
            available.max(if count(workload.at("spec.minReadySeconds")) == 0 { by_pods } else { 0 });
        let ready = surely_new("status.readyReplicas").max(available).max(by_pods);
        Pods { seen, available, ready, wanted: updated, old, ..Pods::default() }
    }

    fn daemon_pods(&self) -> Pods<'a> {
        let number = |key| count(self.workload.status().get(key));
        let old = number("currentNumberScheduled").saturating_sub(number("updatedNumberScheduled"));
        let available = number("numberAvailable").saturating_sub(old);
        let ready = number("numberReady").saturating_sub(old).max(available);
        Pods { available, ready, wanted: number("desiredNumberScheduled"), old, ..Pods::default() }
    }

    fn newest_of_deployment(&self) -> Option<Object<'a>> {
        let revision = |object: Object| numeral(object.annotation(DEPLOYMENT_REVISION));
        let mut sets = self.replica_sets.iter().copied();
        let numbered = sets.clone().filter(|set| revision(*set).is_some());
        match (revision(self.workload), numbered.max_by_key(|set| revision(*set))) {
            (Some(current), Some(_)) => sets.find(|set| revision(*set) == Some(current)),
            (None, Some(highest)) => Some(highest),
            (_, None) => {
                let template = template_digest(self.workload)?;
                let mut alike = sets.filter(|set| template_digest(*set).as_ref() == Some(&template));
                alike.next().filter(|_| alike.next().is_none())
            }
        }
    }
}

/// Whether a blue-green Rollout's active Service points at the new revision.
pub(super) fn is_active(rollout: Object) -> bool {
    let active = rollout.at("status.blueGreen.activeSelector").text();
    active.is_some() && active == rollout.at("status.currentPodHash").text()
}

pub(super) fn is_blue_green(workload: Object) -> bool {
    Rollout::of(workload).and_then(Rollout::blue_green).is_some()
}

/// With more Pods than the status knows of, some are gone and there is no telling which.
fn ready_among(pods: &[Pod], known: u32) -> u32 {
    let total = |only_ready: bool| {
        let counted = pods.iter().filter(|pod| !only_ready || pod.is_ready());
        counted.fold(0_u32, |sum, pod| sum.saturating_add(pod.copies()))
    };
    if total(false) <= known { total(true) } else { 0 }
}
