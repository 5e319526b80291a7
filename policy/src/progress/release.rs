//! What is true of a release at one moment.

use jiff::{SignedDuration, Timestamp};

use super::digest::{digest, template_digest};
use super::family::{belongs_to, is_workload, uid};
use super::pods::{
    DEPLOYMENT_REVISION, NewPods, ROLLOUT_REVISION, check_counts, condition, count, desired_replicas, holds,
    is_active,
};
use super::wait::{Wait, time};
use crate::api::InvalidInput;
use crate::model::rollout::{Canary, Rollout};
use crate::model::{Node, Object};

/// The default of `progressDeadlineSeconds`, for Rollouts and Deployments alike.
const DEFAULT_DEADLINE_SECONDS: u32 = 600;

/// A Rollout or a Deployment, with what is known of its pods.
pub(super) struct Release<'a> {
    pub workload: Object<'a>,
    pub pods: NewPods<'a>,
    pub wait: Option<Wait<'a>>,
}

impl<'a> Release<'a> {
    pub fn read(
        workload: Object<'a>,
        related: impl Iterator<Item = Object<'a>>,
        now: Timestamp,
    ) -> Result<Self, InvalidInput> {
        if !is_workload(workload.kind()) {
            let message = format!("{workload} is not an Argo Rollout or a Deployment");
            return Err(InvalidInput::at(workload.at("kind"), message));
        }
        let family: Vec<_> = related.filter(|member| belongs_to(*member, workload)).collect();
        family.iter().chain([&workload]).try_for_each(|object| check_counts(*object))?;
        let pods = NewPods::of(workload, &family);
        let wait = Wait::of(workload, &family, &pods, now);
        Ok(Self { workload, pods, wait })
    }

    pub fn deadline(&self) -> SignedDuration {
        let stated =
            Some(count(self.workload.at("spec.progressDeadlineSeconds"))).filter(|seconds| *seconds > 0);
        SignedDuration::from_secs(stated.unwrap_or(DEFAULT_DEADLINE_SECONDS).into())
    }

    pub fn revision(&self) -> &'a str {
        let numbered = |object: Object<'a>| object.annotation(DEPLOYMENT_REVISION).text();
        let revision = match self.rollout() {
            Some(_) => self.status("currentPodHash").text(),
            None => numbered(self.workload).or_else(|| numbered(self.pods.replica_set?)),
        };
        revision.unwrap_or_default()
    }

    pub fn step_index(&self) -> Option<u32> {
        self.status("currentStepIndex").present().map(count)
    }

    /// Names the stretch of the release within which one best is kept: a revision and a step.
    ///
    /// The template counts as well as the revision, which lags it until the controller has run.
    /// A blue-green release has no list of steps, but it previews, scales up and cuts over.
    pub fn stage(&self) -> String {
        let flag = |set: bool| if set { "1" } else { "" };
        digest(&[
            uid(self.workload).unwrap_or_default(),
            &template_digest(self.workload).unwrap_or_default(),
            self.revision(),
            // A pod hash comes back when its template is released a second time.
            self.workload.annotation(ROLLOUT_REVISION).text().unwrap_or_default(),
            &self.step_index().unwrap_or_default().to_string(),
            flag(self.status("blueGreen.scaleUpPreviewCheckPoint").is_true()),
            flag(is_active(self.workload)),
        ])
    }

    pub fn is_aborted(&self) -> bool {
        self.status("abort").is_true()
    }

    /// Whether the status describes the current spec. Otherwise it may be the last release's.
    pub fn is_observed(&self) -> bool {
        let observed = self.status("observedGeneration");
        let observed = observed.int().or_else(|| observed.str()?.parse().ok());
        let generations = observed.zip(self.workload.at("metadata.generation").int());
        generations.is_none_or(|(observed, current)| observed >= current) && self.rejection().is_none()
    }

    /// The condition by which the controller refuses the spec.
    pub fn rejection(&self) -> Option<Node<'a>> {
        condition(self.workload, "InvalidSpec").filter(holds)
    }

    /// Whether the new revision has taken over from the old one, however healthy it is.
    pub fn is_promoted(&self) -> bool {
        let Some(rollout) = self.rollout() else {
            return self.pods.old == 0;
        };
        let stable = self.status("stableRS").text().map(|stable| stable == self.revision());
        let has_active = rollout.blue_green().is_some() && self.status("blueGreen.activeSelector").exists();
        if has_active { is_active(self.workload) && stable != Some(false) } else { stable == Some(true) }
    }

    pub fn has_all_pods(&self) -> bool {
        self.pods.available >= desired_replicas(self.workload)
    }

    pub fn is_finished(&self) -> bool {
        let gated = self.wait.is_some_and(Wait::is_gate);
        self.is_promoted()
            && !gated
            && !self.awaits_old_pods()
            && (self.has_all_pods() || self.finished_before())
    }

    /// Whether an abort would hand the traffic back to another revision.
    pub fn has_way_back(&self) -> bool {
        let has_both = self.status("stableRS").text().is_some() && !self.revision().is_empty();
        has_both && !self.is_promoted() && !self.is_aborted() && self.is_observed()
    }

    /// When the controller last took the release up, after a pause, an abort or its own timeout.
    pub fn taken_up_at(&self) -> Option<Timestamp> {
        let progressing = condition(self.workload, "Progressing")?;
        time(progressing.get("lastTransitionTime"))
            .filter(|_| progressing.get("status").str() != Some("False"))
    }

    /// With a router or two Services, old pods get no traffic and may be kept for a long time.
    fn awaits_old_pods(&self) -> bool {
        let unrouted = Canary::of(self.workload).is_some_and(|canary| canary.traffic_routing().is_none());
        let kept = matches!(self.wait, Some(Wait::ScaleDownDelay { .. }));
        unrouted && !kept && self.pods.old > 0
    }

    /// A Deployment keeps this reason when a finished release later loses a pod.
    fn finished_before(&self) -> bool {
        let reason =
            condition(self.workload, "Progressing").and_then(|condition| condition.get("reason").str());
        self.rollout().is_none()
            && reason == Some("NewReplicaSetAvailable")
            && count(self.status("updatedReplicas")) > 0
    }

    fn rollout(&self) -> Option<Rollout<'a>> {
        Rollout::of(self.workload)
    }

    fn status(&self, path: &'a str) -> Node<'a> {
        self.workload.status().at(path)
    }
}
