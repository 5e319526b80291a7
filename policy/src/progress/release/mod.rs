//! What is true of a release at one moment. Each kind of workload has a module that reads it.

mod deployment;
pub(super) mod flagger;
pub(super) mod rollout;

use jiff::{SignedDuration, Timestamp};

use super::fields::{
    changed_at, check_counts, condition, count, created_at, holds, is_current, progressing_for,
    revision_number, updated_at,
};
use super::pods::Pods;
use super::template::template_digest;
use super::wait::Wait;
use crate::api::InvalidInput;
use crate::model::{Kind, Object};

/// A Rollout, a Deployment or a Flagger Canary, with what is known of its pods.
pub(super) struct Release<'a> {
    pub workload: Object<'a>,
    /// The other object that holds the pod template: a `workloadRef` or a `targetRef`.
    pub lender: Option<Object<'a>>,
    /// The pods of the version being released.
    pub pods: Pods<'a>,
    /// The pods of the version that it replaces.
    pub stable: Option<Pods<'a>>,
    /// How many pods it has in the end.
    pub replicas: u32,
    pub wait: Option<Wait<'a>>,
    pub revision: &'a str,
    /// Names the stretch of the release within which one best is kept: a revision and a step.
    pub stage: String,
    pub deadline: SignedDuration,
    /// Whether the status describes the current spec. Otherwise it may be the last release's.
    pub is_observed: bool,
    /// Whether a change to the lender would leave no trace in the status.
    pub may_lag: bool,
    pub is_aborted: bool,
    /// Whether the new revision has taken over from the old one, however healthy it is.
    pub is_promoted: bool,
    pub is_finished: bool,
    /// Whether the controller says that it finished, although it now lacks a pod.
    pub finished_before: bool,
    pub missed_weight: Option<MissedWeight>,
}

/// A `setWeight` step that counts as done, although the router was never given its weight.
#[derive(Clone, Copy)]
pub(super) struct MissedWeight {
    pub asked: u32,
    pub given: u32,
}

/// The controller's word that it has given up.
#[derive(Clone, Copy)]
pub(super) struct Halt<'a> {
    pub at: Option<Timestamp>,
    pub message: Option<&'a str>,
}

impl<'a> Release<'a> {
    pub fn read(workload: Object<'a>, related: &[Object<'a>], now: Timestamp) -> Result<Self, InvalidInput> {
        let release = match workload.kind() {
            Kind::ROLLOUT => rollout::read(workload, related, now),
            Kind::DEPLOYMENT => deployment::read(workload, related, now),
            Kind::FLAGGER_CANARY => flagger::read(workload, related, now),
            _ => {
                let message = format!("{workload} is not an Argo Rollout, a Deployment or a Flagger Canary");
                return Err(InvalidInput::at(workload.at("kind"), message));
            }
        };
        let sides = release.stable.iter().chain([&release.pods]).filter_map(|pods| pods.replica_set);
        sides.chain(release.lender).chain([workload]).try_for_each(check_counts)?;
        Ok(release)
    }

    /// The object that holds the pod template.
    pub fn template_holder(&self) -> Object<'a> {
        self.lender.unwrap_or(self.workload)
    }

    /// The object whose ReplicaSets run the new version.
    pub fn pod_owner(&self) -> Object<'a> {
        if self.workload.is(Kind::ROLLOUT) { self.workload } else { self.template_holder() }
    }

    pub fn lent_template(&self) -> Option<String> {
        template_digest(self.lender?)
    }

    /// The number that `kubectl rollout history` shows.
    pub fn revision_number(&self) -> Option<i64> {
        revision_number(self.pod_owner())
    }

    pub fn step_index(&self) -> Option<u32> {
        self.workload.at("status.currentStepIndex").present().map(count)
    }

    pub fn has_all_pods(&self) -> bool {
        self.pods.available >= self.replicas
    }

    pub fn min_ready(&self) -> SignedDuration {
        SignedDuration::from_secs(count(self.pod_owner().at("spec.minReadySeconds")).into())
    }

    /// When the API server made the new ReplicaSet.
    pub fn created_at(&self) -> Option<Timestamp> {
        created_at(self.pods.replica_set?)
    }

    /// Whether an abort would hand the traffic back to another revision.
    pub fn has_way_back(&self) -> bool {
        let has_both = self.workload.at("status.stableRS").text().is_some() && !self.revision.is_empty();
        has_both && !self.is_promoted && !self.is_aborted && self.is_observed
    }

    /// When the controller last took the release up, after a pause, an abort or its own timeout.
    pub fn taken_up_at(&self) -> Option<Timestamp> {
        let progressing = condition(self.workload, "Progressing")?;
        changed_at(progressing).filter(|_| progressing.get("status").str() != Some("False"))
    }

    /// The controller's refusal of the current spec.
    pub fn rejection(&self) -> Option<Halt<'a>> {
        rejection(self.workload)
    }

    /// The end of the controller's own deadline, for this revision.
    pub fn timeout(&self) -> Option<Halt<'a>> {
        const REASON: &str = "ProgressDeadlineExceeded";
        let timeout = match progressing_for(self.workload, REASON) {
            Some(found) => Halt { at: updated_at(found), message: found.get("message").text() },
            None => degraded_for(self.workload, REASON)?,
        };
        let named =
            timeout.message.and_then(|message| message.strip_prefix("ReplicaSet \"")?.split('"').next());
        let is_of_another = named.zip(self.pods.replica_set).is_some_and(|(named, set)| named != set.name());
        (self.is_observed && !is_of_another).then_some(timeout)
    }
}

fn rejection(workload: Object<'_>) -> Option<Halt<'_>> {
    let rejection = match condition(workload, "InvalidSpec") {
        Some(found) if holds(&found) => Halt { at: changed_at(found), message: found.get("message").text() },
        Some(_) => return None,
        None => degraded_for(workload, "InvalidSpec")?,
    };
    is_current(workload).then_some(rejection)
}

/// A Rollout's phase repeats its conditions, and may have been saved without them.
fn degraded_for<'a>(workload: Object<'a>, reason: &str) -> Option<Halt<'a>> {
    let message = workload.at("status.message").text()?.strip_prefix(reason)?;
    let message = Some(message.trim_start_matches([':', ' '])).filter(|message| !message.is_empty());
    (workload.at("status.phase").str() == Some("Degraded")).then_some(Halt { at: None, message })
}
