//! An Argo Rollout's canary or blue-green release.

use jiff::Timestamp;

use super::{MissedWeight, Release, rejection};
use crate::model::rollout::{Canary, Rollout};
use crate::model::{Kind, Object};
use crate::progress::digest::digest;
use crate::progress::family::uid;
use crate::progress::fields::{
    ROLLOUT_REVISION, count, desired_replicas, is_current, numeral, progress_deadline, revision_number,
};
use crate::progress::pods::{Family, Pods, is_active, is_blue_green};
use crate::progress::template::template_digest;
use crate::progress::wait::Wait;

/// The generation of the `workloadRef` that the controller last heard of.
pub const WORKLOAD_GENERATION: &str = "rollout.argoproj.io/workload-generation";

pub(super) fn read<'a>(rollout: Object<'a>, related: &[Object<'a>], now: Timestamp) -> Release<'a> {
    let family = Family::of(rollout, related);
    let pods = family.new_pods();
    let lender = lender(rollout).and_then(|(kind, name)| {
        related.iter().copied().find(|object| object.is_named(kind, rollout.namespace(), name))
    });
    let revision = rollout.at("status.currentPodHash").text().unwrap_or_default();
    let wait = Wait::of_rollout(rollout, &family.replica_sets, &pods, now);
    let (replicas, is_promoted) = (desired_replicas(rollout), is_promoted(rollout, revision));
    let is_aborted = rollout.at("status.abort").is_true();
    let is_observed = is_current(rollout)
        && rejection(rollout).is_none()
        && has_seen_lender(rollout, lender)
        && !names_last_revision(rollout, &family, &pods);

    // With a router or two Services, old pods get no traffic and may be kept for a long time.
    let is_unrouted = Canary::of(rollout).is_some_and(|canary| canary.traffic_routing().is_none());
    let awaits_old_pods = is_unrouted && pods.old > 0 && !matches!(wait, Some(Wait::ScaleDownDelay { .. }));
    let is_held = awaits_old_pods || wait.is_some_and(Wait::is_gate);
    let is_stepping = is_observed && !is_promoted && !is_aborted && pods.available > 0;
    Release {
        workload: rollout,
        lender,
        stable: family.stable_pods(&pods).filter(|_| rollout.at("status.stableRS").text() != Some(revision)),
        replicas,
        wait,
        revision,
        stage: stage(rollout, revision),
        deadline: progress_deadline(rollout),
        is_observed,
        may_lag: false,
        is_aborted,
        is_promoted,
        is_finished: is_promoted && !is_held && pods.available >= replicas,
        finished_before: false,
        missed_weight: missed_weight(rollout).filter(|_| is_stepping),
        pods,
    }
}

/// The kind and name in a `workloadRef`.
pub fn lender(rollout: Object<'_>) -> Option<(Kind<'_>, &str)> {
    let (kind, name) = Rollout::of(rollout)?.workload_ref()?;
    Some((kind, name.text()?))
}

/// The weight of the last `setWeight` among the first `steps`.
pub fn weight_after(canary: Canary, steps: usize) -> Option<u32> {
    canary.steps().take(steps).filter_map(|step| step.get("setWeight").present()).last().map(count)
}

/// The template counts as well as the revision, which lags it until the controller has run.
/// A blue-green release has no list of steps, but it previews, scales up and cuts over.
fn stage(rollout: Object, revision: &str) -> String {
    let flag = |set: bool| if set { "1" } else { "" };
    digest(&[
        uid(rollout).unwrap_or_default(),
        &template_digest(rollout).unwrap_or_default(),
        revision,
        // A pod hash comes back when its template is released a second time.
        rollout.annotation(ROLLOUT_REVISION).text().unwrap_or_default(),
        &count(rollout.at("status.currentStepIndex")).to_string(),
        flag(rollout.at("status.blueGreen.scaleUpPreviewCheckPoint").is_true()),
        flag(is_active(rollout)),
    ])
}

fn is_promoted(rollout: Object, revision: &str) -> bool {
    let stable = rollout.at("status.stableRS").text().map(|stable| stable == revision);
    let has_active = is_blue_green(rollout) && rollout.at("status.blueGreen.activeSelector").exists();
    if has_active { is_active(rollout) && stable != Some(false) } else { stable == Some(true) }
}

/// A change to the `workloadRef` does not move the Rollout's own generation. One that was made anew
/// counts from 1 again, so the two must be equal.
fn has_seen_lender(rollout: Object, lender: Option<Object>) -> bool {
    let current = match lender {
        Some(lender) => lender.at("metadata.generation").int(),
        None => numeral(rollout.annotation(WORKLOAD_GENERATION)),
    };
    let observed = numeral(rollout.at("status.workloadObservedGeneration"));
    observed.zip(current).is_none_or(|(observed, current)| observed == current)
}

/// The controller moves `observedGeneration` whenever it writes a condition, which may be before it
/// has put the new ReplicaSet in the status.
fn names_last_revision(rollout: Object, family: &Family, pods: &Pods) -> bool {
    let (current, named) = (revision_number(rollout), pods.replica_set.and_then(revision_number));
    named.is_some()
        && named < current
        && family.replica_sets.iter().any(|set| revision_number(*set) == current)
}

/// While stable lacks pods the controller leaves the router alone, and still counts the step as done.
fn missed_weight(rollout: Object) -> Option<MissedWeight> {
    let canary = Canary::of(rollout).filter(|canary| canary.traffic_routing().is_some())?;
    let given = count(rollout.at("status.canary.weights.canary").present()?.get("weight"));
    let index = count(rollout.at("status.currentStepIndex")) as usize;
    let asked = weight_after(canary, index)?;
    let is_moving_on = index >= canary.steps().count()
        || rollout.at("status.promoteFull").is_true()
        || weight_after(canary, index.saturating_add(1)) == Some(given);
    (given != asked && !is_moving_on).then_some(MissedWeight { asked, given })
}
