//! Fields that every kind of workload has.

use jiff::{SignedDuration, Timestamp};

use crate::api::InvalidInput;
use crate::model::{Kind, Node, Object};
use crate::traffic::number;

pub(super) const DEPLOYMENT_REVISION: &str = "deployment.kubernetes.io/revision";
pub(super) const ROLLOUT_REVISION: &str = "rollout.argoproj.io/revision";

/// The default of `progressDeadlineSeconds`, for Rollouts, Deployments and Canaries alike.
const DEFAULT_DEADLINE_SECONDS: u32 = 600;

/// Refuses a quoted number, which would otherwise count as zero and change the verdict.
pub(super) fn check_counts(object: Object) -> Result<(), InvalidInput> {
    const OF_A_WORKLOAD: [&str; 11] = [
        "spec.replicas",
        "status.availableReplicas",
        "status.readyReplicas",
        "status.replicas",
        "status.updatedReplicas",
        "status.currentStepIndex",
        "status.canaryWeight",
        "status.iterations",
        "status.failedChecks",
        "spec.minReadySeconds",
        "spec.progressDeadlineSeconds",
    ];
    let paths = match object.kind() {
        Kind::POD => &[],
        Kind::REPLICA_SET => &OF_A_WORKLOAD[..3],
        _ => &OF_A_WORKLOAD[..],
    };
    paths.iter().try_for_each(|path| number::count(object.at(path)).map(drop))
}

/// A replica count, which Kubernetes omits when it is zero.
pub(super) fn count(field: Node) -> u32 {
    u32::try_from(field.int().unwrap_or(0).max(0)).unwrap_or(u32::MAX)
}

/// A number that may be written as a string, as annotations and a Rollout's generations are.
pub(super) fn numeral(field: Node) -> Option<i64> {
    field.int().or_else(|| field.str()?.parse().ok())
}

pub(super) fn desired_replicas(object: Object) -> u32 {
    object.at("spec.replicas").present().map_or(1, count)
}

pub(super) fn progress_deadline(workload: Object) -> SignedDuration {
    let stated = Some(count(workload.at("spec.progressDeadlineSeconds"))).filter(|seconds| *seconds > 0);
    SignedDuration::from_secs(stated.unwrap_or(DEFAULT_DEADLINE_SECONDS).into())
}

/// The number that `kubectl rollout history` shows.
pub(super) fn revision_number(object: Object) -> Option<i64> {
    numeral(object.annotation(ROLLOUT_REVISION)).or(numeral(object.annotation(DEPLOYMENT_REVISION)))
}

/// Whether the status was written for the current spec, as far as the object says.
pub(super) fn is_current(object: Object) -> bool {
    let observed = numeral(object.at("status.observedGeneration"));
    observed.zip(object.at("metadata.generation").int()).is_none_or(|(observed, current)| observed >= current)
}

/// The condition of that type in an object's status.
pub(super) fn condition<'a>(object: Object<'a>, name: &str) -> Option<Node<'a>> {
    object.at("status.conditions").items().find(|condition| condition.get("type").str() == Some(name))
}

pub(super) fn holds(condition: &Node) -> bool {
    condition.get("status").str() == Some("True")
}

/// The `Progressing` condition, if it has this reason.
pub(super) fn progressing_for<'a>(workload: Object<'a>, reason: &str) -> Option<Node<'a>> {
    condition(workload, "Progressing").filter(|condition| condition.get("reason").str() == Some(reason))
}

/// When a condition's status last changed.
pub(super) fn changed_at(condition: Node) -> Option<Timestamp> {
    time(condition.get("lastTransitionTime"))
}

/// When a condition was last written.
pub(super) fn updated_at(condition: Node) -> Option<Timestamp> {
    time(condition.get("lastUpdateTime")).or(changed_at(condition))
}

pub(super) fn created_at(object: Object) -> Option<Timestamp> {
    time(object.at("metadata.creationTimestamp"))
}

pub(super) fn time(field: Node) -> Option<Timestamp> {
    field.str()?.parse().ok()
}

/// `time + span`, within the times that there are.
pub(super) fn later(time: Timestamp, span: SignedDuration) -> Timestamp {
    time.checked_add(span).unwrap_or(if span.is_negative() { Timestamp::MIN } else { Timestamp::MAX })
}
