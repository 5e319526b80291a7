//! A state made from the times in the objects, for one look with no history.

use jiff::Timestamp;

use super::{State, Time};
use crate::model::{Kind, Node, Object};
use crate::progress::fields::{changed_at, condition, created_at, progressing_for, time, updated_at};
use crate::progress::pod::Pod;
use crate::progress::release::{Release, flagger};
use crate::progress::wait::Wait;

impl State {
    pub fn at_a_glance(release: &Release, now: Timestamp) -> Self {
        let mut state = Self::after(None, release, now, false);
        let began = match state.wait(release) {
            _ if state.unseen => spec_changed_at(release),
            Some(wait) => wait_began(release, wait).max(pods_failed_at(release)),
            None => last_progress(release),
        };
        state.begin_no_later(began.unwrap_or(now));
        if let Some(began) = state.wait(release).and_then(|wait| wait_began(release, wait)) {
            let began = Time(began.min(now));
            state.waiting_since = Some(began);
            state.weight_missed_at = state.weight_missed_at.map(|_| began);
        }
        state
    }
}

fn wait_began(release: &Release, wait: Wait) -> Option<Timestamp> {
    wait.began().or_else(|| condition(release.workload, "Progressing").and_then(updated_at))
}

/// The latest write to anything but a status.
fn spec_changed_at(release: &Release) -> Option<Timestamp> {
    let written_at = |object: Object| {
        let is_of_spec =
            |entry: &Node| entry.at("fieldsV1.f:spec").exists() || entry.at("fieldsV1.f:template").exists();
        object
            .at("metadata.managedFields")
            .items()
            .filter(is_of_spec)
            .filter_map(|entry| time(entry.get("time")))
            .max()
    };
    written_at(release.workload).max(release.lender.and_then(written_at))
}

/// Since when a pod has been down. One in a crash loop is ready now and then, which does not count.
fn pods_failed_at(release: &Release) -> Option<Timestamp> {
    let failed_at =
        |pod: &Pod| pod.readiness_changed_at().filter(|_| !pod.is_looping()).or(created_at(pod.0));
    release.pods.seen.iter().filter(|pod| !pod.is_ready()).filter_map(failed_at).min()
}

fn last_progress(release: &Release) -> Option<Timestamp> {
    let (workload, seen) = (release.workload, &release.pods.seen);
    let steady = seen.iter().filter(|pod| pod.is_ready() && pod.restarts() == 0);
    let came_up = steady.filter_map(|pod| pod.readiness_changed_at()).max().max(release.created_at());
    let asked_for = seen.iter().filter_map(|pod| created_at(pod.0)).max();
    let by_controller = condition(workload, "Progressing").and_then(updated_at);
    let moved = match () {
        () if workload.is(Kind::FLAGGER_CANARY) && release.is_promoted => pods_failed_at(release),
        () if workload.is(Kind::FLAGGER_CANARY) => flagger::moved_at(workload).or(created_at(workload)),
        // The controller takes each return of a pod in a crash loop for progress.
        () if seen.iter().any(|pod| pod.is_looping()) => asked_for
            .or(release.created_at())
            .map(|at| release.taken_up_at().unwrap_or(at).max(at))
            .or(by_controller),
        // This condition is not written again when pods are lost, or when there are more.
        () if progressing_for(workload, "NewReplicaSetAvailable").is_some() => {
            let lost_at = condition(workload, "Available").and_then(changed_at);
            Some(pods_failed_at(release).or(lost_at.max(spec_changed_at(release)))?).max(by_controller)
        }
        () => by_controller.or(asked_for),
    };
    moved.max(came_up)
}
