//! Which objects the judgement of a change reads.

use crate::api::validate::{Reference, Target};
use crate::model::configuration::Reading;
use crate::model::running::{Revision, template_in, workload_of};
use crate::model::{Kind, Object};
use crate::references::Needs;
use crate::routers::Entrance;

/// All that `check` needs, since its rules say what is refused, and what surrounds the pods.
pub(super) fn of(subject: Object) -> Vec<Reference> {
    let (mut needs, namespace) = (Needs::of(subject), subject.namespace());
    if Revision::of(subject).is_none_or(Revision::is_running) {
        for reading in Reading::all(template_in(subject)) {
            needs.want(reading.source);
        }
    }
    if subject.is(Kind::ROLLOUT) || subject.is(Kind::FLAGGER_CANARY) {
        if let Some((kind, name)) = workload_of(subject).and_then(|(kind, name)| Some((kind, name.text()?))) {
            needs.named(kind, namespace, name).follow();
        }
        // Each of these says for itself which pods or Services it is for.
        let selecting = [Kind::SERVICE, Kind::DESTINATION_RULE, Kind::NETWORK_POLICY, Kind::RESOURCE_QUOTA];
        for kind in selecting.into_iter().chain(Entrance::kinds()) {
            needs.all(kind, namespace);
        }
    }
    if subject.is(Kind::ROLLOUT) {
        needs.referring_to(Kind::REPLICA_SET, namespace, (Kind::ROLLOUT, namespace, subject.name())).follow();
    } else if let Some(revision) = Revision::of(subject) {
        needs.named(Kind::ROLLOUT, namespace, revision.rollout);
    }

    let mut references = needs.into_references();
    if let Some(target) =
        subject.at("spec.targetRef.name").text().filter(|_| subject.is(Kind::FLAGGER_CANARY))
    {
        let primary = Target {
            group: Kind::DEPLOYMENT.group.to_owned(),
            kind: Kind::DEPLOYMENT.name.to_owned(),
            namespace: namespace.0.map(str::to_owned),
            name: Some(format!("{target}-primary")),
        };
        references.push(Reference { target: primary, referring_to: None, follow: false });
    }
    references
}
