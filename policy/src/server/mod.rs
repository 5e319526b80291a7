//! The rules that the API server has in code, and so in no schema. They follow Kubernetes 1.34.

pub(crate) mod pod;

mod autoscaler;
mod budget;
mod ingress;
mod metadata;
mod objections;
mod selector;
mod service;
mod syntax;
mod workload;

pub(crate) use objections::Objection;
use objections::Objections;
pub(crate) use selector::objections as to_selector;
pub(crate) use syntax::Syntax;

use crate::model::{Kind, Object};
use crate::schema::Schema;

/// The kinds that have rules of their own here.
pub(crate) const KINDS: &[Kind] =
    &[Kind::SERVICE, Kind::DEPLOYMENT, Kind::DAEMON_SET, Kind::INGRESS, Kind::HPA, Kind::DISRUPTION_BUDGET];

/// Why the server would refuse to create `object`, if that has the form of its schema.
pub(crate) fn objections(object: Object<'_>) -> Vec<Objection<'_>> {
    let mut found = Objections::default();
    metadata::check(object, &mut found);
    match object.kind() {
        // An older version may have other fields.
        _ if Schema::built_in(object).is_none() => {}
        Kind::SERVICE => service::check(object.spec(), &mut found),
        Kind::DEPLOYMENT | Kind::DAEMON_SET => workload::check(object, &mut found),
        Kind::INGRESS => ingress::check(object.spec(), &mut found),
        Kind::HPA => autoscaler::check(object.spec(), &mut found),
        Kind::DISRUPTION_BUDGET => budget::check(object.spec(), &mut found),
        _ => {}
    }
    found.0
}
