//! A Deployment's rolling update.

use jiff::Timestamp;

use super::Release;
use crate::model::Object;
use crate::progress::digest::digest;
use crate::progress::family::uid;
use crate::progress::fields::{
    DEPLOYMENT_REVISION, ROLLOUT_REVISION, changed_at, condition, holds, is_current, later,
    progress_deadline, progressing_for, updated_at,
};
use crate::progress::pods::Family;
use crate::progress::template::template_digest;
use crate::progress::wait::Wait;

pub(super) fn read<'a>(deployment: Object<'a>, related: &[Object<'a>], now: Timestamp) -> Release<'a> {
    let family = Family::of(deployment, related);
    let pods = family.new_pods();
    let numbered = |object: Object<'a>| object.annotation(DEPLOYMENT_REVISION).text();
    let revision = numbered(deployment).or_else(|| numbered(pods.replica_set?)).unwrap_or_default();
    let is_promoted = pods.old == 0;
    Release {
        workload: deployment,
        lender: None,
        stable: family.stable_pods(&pods),
        replicas: pods.wanted,
        wait: deployment.at("spec.paused").is_true().then_some(Wait::Suspended),
        revision,
        // As a Rollout's, with the parts that a Deployment lacks. Saved states hold it.
        stage: digest(&[
            uid(deployment).unwrap_or_default(),
            &template_digest(deployment).unwrap_or_default(),
            revision,
            deployment.annotation(ROLLOUT_REVISION).text().unwrap_or_default(),
            "0",
            "",
            "",
        ]),
        deadline: progress_deadline(deployment),
        is_observed: is_current(deployment),
        may_lag: false,
        is_aborted: false,
        is_promoted,
        is_finished: is_promoted && pods.available >= pods.wanted,
        finished_before: is_promoted && pods.available > 0 && has_finished(deployment, now),
        missed_weight: None,
        pods,
    }
}

/// `NewReplicaSetAvailable` stays when a finished release loses a pod. But it also stays when a
/// revision that never ran is scaled up from zero, which only `Available` shows.
fn has_finished(deployment: Object, now: Timestamp) -> bool {
    let Some(finished) = progressing_for(deployment, "NewReplicaSetAvailable") else {
        return false;
    };
    condition(deployment, "Available").is_none_or(|available| {
        let is_coming_up = changed_at(available).is_some_and(|at| {
            Some(at) > updated_at(finished) && now < later(at, progress_deadline(deployment))
        });
        holds(&available) && !is_coming_up
    })
}
