//! Which objects are read beside a workload.

use super::account::routes;
use super::release::{flagger, rollout};
use crate::api::validate::{Reference, Target};
use crate::api::{InvalidInput, Setting};
use crate::model::rollout::Canary;
use crate::model::{Document, Kind, Object};
use crate::settings::value_of;
use crate::traffic::needs::target;

pub(super) const EVENT: Kind = Kind::new("", "Event");

/// The workloads that an observation needs beside its own ReplicaSets and Pods.
pub fn references(workload: &str, settings: &[Setting]) -> Result<Vec<Reference>, InvalidInput> {
    let document = Document::parse(workload)?.in_namespace(value_of(settings, "namespace"));
    Ok(lenders(document.object()))
}

/// Everything that an account reads.
pub fn explain_references(workload: &str, settings: &[Setting]) -> Result<Vec<Reference>, InvalidInput> {
    let document = Document::parse(workload)?.in_namespace(value_of(settings, "namespace"));
    let workload = document.object();
    let namespace = workload.namespace();
    let of = |kind, owner: Option<&Target>| Reference {
        target: target(kind, namespace, None),
        referring_to: owner.cloned(),
        follow: false,
    };
    let itself = target(workload.kind(), namespace, Some(workload.name()));
    let mut needs = lenders(workload);
    let parts = needs.iter().filter(|need| need.follow).map(|need| &need.target);
    let owners = parts.chain((!workload.is(Kind::FLAGGER_CANARY)).then_some(&itself));
    let members: Vec<_> =
        owners.flat_map(|owner| [Kind::REPLICA_SET, Kind::POD].map(|kind| of(kind, Some(owner)))).collect();
    needs.extend(members);
    needs.push(of(EVENT, Some(&itself)));
    if workload.is(Kind::ROLLOUT) {
        // An Experiment's runs are its own, and not the Rollout's.
        let experiments =
            Canary::of(workload).is_some_and(|canary| canary.steps_of("experiment").next().is_some());
        needs.push(of(Kind::ANALYSIS_RUN, Some(&itself).filter(|_| !experiments)));
        needs.extend(experiments.then(|| of(Kind::EXPERIMENT, Some(&itself))));
    }
    let plain = |target| Reference { target, referring_to: None, follow: false };
    needs.extend(routes::targets(workload).into_iter().map(plain));
    Ok(needs)
}

fn lenders(workload: Object) -> Vec<Reference> {
    let named = |kind, name: &str, follow| Reference {
        target: target(kind, workload.namespace(), Some(name)),
        referring_to: None,
        follow,
    };
    match (rollout::lender(workload), flagger::parts(workload)) {
        (Some((kind, name)), _) => vec![named(kind, name, false)],
        (_, Some((kind, names))) => names.iter().map(|name| named(kind, name, true)).collect(),
        _ => Vec::new(),
    }
}
