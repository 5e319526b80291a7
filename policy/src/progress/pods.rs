//! Counts the pods of the revision being released, from the best source at hand.

use super::digest::template_digest;
use super::family::pod_hash;
use crate::api::InvalidInput;
use crate::model::rollout::Rollout;
use crate::model::{Kind, Node, Object};
use crate::traffic::number;

pub(super) const DEPLOYMENT_REVISION: &str = "deployment.kubernetes.io/revision";
pub(super) const ROLLOUT_REVISION: &str = "rollout.argoproj.io/revision";

/// The new revision's share of a workload.
pub(super) struct NewPods<'a> {
    pub replica_set: Option<Object<'a>>,
    /// The Pods that were given, less those on their way out.
    pub seen: Vec<Object<'a>>,
    pub available: u32,
    pub wanted: u32,
    /// Pods of every other revision.
    pub old: u32,
}

impl<'a> NewPods<'a> {
    /// `family` is the workload's own ReplicaSets and Pods.
    pub fn of(workload: Object<'a>, family: &[Object<'a>]) -> Self {
        let of_kind = |kind| family.iter().copied().filter(move |member| member.is(kind));
        let is_rollout = workload.is(Kind::ROLLOUT);
        let (replica_set, hash) = if is_rollout {
            let hash = workload.at("status.currentPodHash").text();
            (of_kind(Kind::REPLICA_SET).find(|set| hash.is_some() && pod_hash(*set) == hash), hash)
        } else {
            let replica_set = newest_of_deployment(workload, of_kind(Kind::REPLICA_SET));
            (replica_set, replica_set.and_then(pod_hash))
        };
        let seen: Vec<_> =
            of_kind(Kind::POD).filter(|pod| pod_hash(*pod) == hash && is_alive(*pod)).collect();

        let updated = count(workload.at("status.updatedReplicas"));
        let old = count(workload.at("status.replicas")).saturating_sub(updated);
        let available = match replica_set {
            Some(set) => count(set.at("status.availableReplicas")),
            None => surely_available(workload, updated, old).max(ready_pods(workload, &seen, updated)),
        };
        let wanted = match replica_set {
            _ if !is_rollout => desired_replicas(workload),
            Some(set) => desired_replicas(set),
            None => updated,
        };
        Self { replica_set, seen, available, wanted, old }
    }
}

/// Refuses a quoted number, which would otherwise count as zero and change the verdict.
pub(super) fn check_counts(object: Object) -> Result<(), InvalidInput> {
    const OF_A_WORKLOAD: [&str; 7] = [
        "spec.replicas",
        "status.availableReplicas",
        "status.replicas",
        "status.updatedReplicas",
        "status.currentStepIndex",
        "spec.minReadySeconds",
        "spec.progressDeadlineSeconds",
    ];
    let paths = match object.kind() {
        Kind::POD => &[],
        Kind::REPLICA_SET => &OF_A_WORKLOAD[..2],
        _ => &OF_A_WORKLOAD[..],
    };
    paths.iter().try_for_each(|path| number::count(object.at(path)).map(drop))
}

/// A replica count, which Kubernetes omits when it is zero.
pub(super) fn count(field: Node) -> u32 {
    u32::try_from(field.int().unwrap_or(0).max(0)).unwrap_or(u32::MAX)
}

pub(super) fn desired_replicas(object: Object) -> u32 {
    object.at("spec.replicas").present().map_or(1, count)
}

/// The condition of that type in an object's status.
pub(super) fn condition<'a>(object: Object<'a>, name: &str) -> Option<Node<'a>> {
    object.at("status.conditions").items().find(|condition| condition.get("type").str() == Some(name))
}

pub(super) fn holds(condition: &Node) -> bool {
    condition.get("status").str() == Some("True")
}

/// Whether a blue-green Rollout's active Service points at the new revision.
pub(super) fn is_active(rollout: Object) -> bool {
    let active = rollout.at("status.blueGreen.activeSelector").text();
    active.is_some() && active == rollout.at("status.currentPodHash").text()
}

fn newest_of_deployment<'a>(
    deployment: Object,
    mut sets: impl Iterator<Item = Object<'a>> + Clone,
) -> Option<Object<'a>> {
    let revision = |object: Object| object.annotation(DEPLOYMENT_REVISION).str()?.parse::<u64>().ok();
    let numbered = sets.clone().filter(|set| revision(*set).is_some());
    match (revision(deployment), numbered.max_by_key(|set| revision(*set))) {
        (Some(current), Some(_)) => sets.find(|set| revision(*set) == Some(current)),
        (None, Some(highest)) => Some(highest),
        (_, None) => {
            let template = template_digest(deployment)?;
            let mut alike = sets.filter(|set| template_digest(*set).as_ref() == Some(&template));
            alike.next().filter(|_| alike.next().is_none())
        }
    }
}

/// The available pods that cannot be old ones, so that no change among the old pods looks like a
/// new pod that is not there.
fn surely_available(workload: Object, updated: u32, old: u32) -> u32 {
    let available = count(workload.at("status.availableReplicas"));
    // A blue-green status counts only the active ReplicaSet as available.
    let blue_green = Rollout::of(workload).and_then(Rollout::blue_green).is_some();
    if blue_green && is_active(workload) && available <= updated {
        return available;
    }
    available.saturating_sub(old).min(updated)
}

fn ready_pods(workload: Object, pods: &[Object], updated: u32) -> u32 {
    // With more Pods than the status knows of, some are gone and there is no telling which.
    let current = pods.len() <= updated as usize || !workload.at("status.replicas").exists();
    if !current || count(workload.at("spec.minReadySeconds")) > 0 {
        return 0;
    }
    pods.iter().filter(|pod| condition(**pod, "Ready").filter(holds).is_some()).count() as u32
}

fn is_alive(pod: Object) -> bool {
    !pod.at("metadata.deletionTimestamp").exists()
        && !matches!(pod.at("status.phase").str(), Some("Failed" | "Succeeded"))
}
