//! The pods that a release runs now.

use super::flagger::FlaggerCanary;
use super::rollout::{POD_HASH_LABEL, Rollout};
use super::{Given, Kind, Node, Object};

/// A ReplicaSet that a Rollout made.
#[derive(Clone, Copy, Debug)]
pub struct Revision<'a> {
    pub replica_set: Object<'a>,
    /// The name of its Rollout.
    pub rollout: &'a str,
}

impl<'a> Revision<'a> {
    pub fn of(replica_set: Object<'a>) -> Option<Self> {
        let mut owners =
            replica_set.is(Kind::REPLICA_SET).then(|| replica_set.at("metadata.ownerReferences"))?.items();
        let rollout = owners.find(|owner| Kind::of(*owner) == Kind::ROLLOUT)?.get("name").text()?;
        Some(Self { replica_set, rollout })
    }

    /// Those of `rollout` among `given`.
    pub fn all(given: &Given<'a>, rollout: Object) -> Vec<Self> {
        let revisions = given.related(Kind::REPLICA_SET).into_iter().filter_map(Self::of);
        let is_its = |revision: &Self| {
            revision.rollout == rollout.name() && revision.replica_set.namespace().may_be(rollout.namespace())
        };
        revisions.filter(is_its).collect()
    }

    pub fn template(self) -> Node<'a> {
        self.replica_set.at("spec.template")
    }

    pub fn hash(self) -> Option<&'a str> {
        self.replica_set.label(POD_HASH_LABEL).text()
    }

    /// Whether it has pods, and is not just waiting to be scaled down.
    pub fn is_running(self) -> bool {
        self.replica_set.at("spec.replicas").int() != Some(0)
            && self.replica_set.annotation("scale-down-deadline").text().is_none()
    }

    /// Of one Rollout's revisions, the oldest that runs. A canary is always newer than the stable one.
    pub fn stable(revisions: impl IntoIterator<Item = Self>) -> Option<Self> {
        let number = |revision: &Self| {
            revision.replica_set.annotation("rollout.argoproj.io/revision").text()?.parse::<u64>().ok()
        };
        revisions.into_iter().filter(|revision| revision.is_running()).min_by_key(number)
    }
}

/// The kind of the workload that holds a release's pod template, and the field with its name.
pub fn workload_of(release: Object<'_>) -> Option<(Kind<'_>, Node<'_>)> {
    match FlaggerCanary::of(release) {
        Some(canary) => canary.workload(),
        None => Rollout::of(release)?.workload_ref(),
    }
}

/// The pod template in a workload or a PodTemplate.
pub fn template_in(holder: Object<'_>) -> Node<'_> {
    holder.at(if holder.is(Kind::POD_TEMPLATE) { "template" } else { "spec.template" })
}

/// A release's pod template: its own, or that of its workload if that was given.
pub fn template_of<'a>(release: Object<'a>, given: &Given<'a>) -> Option<Node<'a>> {
    let holder = workload_of(release).map_or(Some(release), |(kind, name)| given.named_by(kind, name))?;
    template_in(holder).present()
}

/// The template of a release's stable pods. In the middle of a release, only a ReplicaSet has it.
pub fn stable_template<'a>(release: Object<'a>, given: &Given<'a>) -> Option<Node<'a>> {
    let stable = Rollout::of(release).and_then(|_| Revision::stable(Revision::all(given, release)));
    stable.map(Revision::template).or_else(|| template_of(release, given))
}

/// Whether the status of a live Rollout or Canary shows a release under way.
pub fn is_under_way(release: Object) -> bool {
    let status = release.status();
    if release.is(Kind::FLAGGER_CANARY) {
        let phases = ["Waiting", "Progressing", "WaitingPromotion", "Promoting", "Finalising"];
        return status.get("phase").text().is_some_and(|phase| phases.contains(&phase));
    }
    let hashes = status.get("stableRS").text().zip(status.get("currentPodHash").text());
    hashes.is_some_and(|(stable, current)| stable != current) && !status.get("abort").is_true()
}
