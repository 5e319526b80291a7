//! The one description of Argo Rollouts' kinds. The validator checks objects against it, and an apply
//! is predicted from it.
//!
//! It is written by hand because it says what no CRD does: the release in which each field appeared,
//! and which fields the controller requires. The parts that Kubernetes or the controller owns, such
//! as a pod's `spec`, come from the generated table.

pub(crate) mod common;

mod analysis;
mod rollout;
mod shape;
pub(super) mod stored;
mod traffic_routing;

pub(crate) use analysis::PROVIDERS;
pub(crate) use rollout::STEP_KINDS;
pub(crate) use shape::{Field, Shape, field, needed, required};
pub(crate) use stored::plain as schema_of;

use crate::model::{Kind, same};

/// The kinds that are described here.
pub(crate) const KINDS: &[Kind] = &[
    Kind::ROLLOUT,
    Kind::EXPERIMENT,
    Kind::ANALYSIS_TEMPLATE,
    Kind::CLUSTER_ANALYSIS_TEMPLATE,
    Kind::ANALYSIS_RUN,
];

pub(crate) fn find(fields: &'static [Field], key: &str) -> Option<&'static Field> {
    fields.iter().find(|field| same(field.name, key))
}

fn root(kind: Kind) -> Shape {
    const fn object(spec: Shape, status: Field) -> [Field; 5] {
        [
            field("apiVersion", Shape::Any),
            field("kind", Shape::Any),
            field("metadata", Shape::Any).generated("metadata"),
            required("spec", spec),
            status,
        ]
    }
    const STATUS: Field = field("status", Shape::Any);
    Shape::Struct(match kind {
        Kind::ROLLOUT => const { &object(rollout::ROLLOUT, STATUS) },
        Kind::EXPERIMENT => const { &object(analysis::EXPERIMENT, STATUS.generated("experimentStatus")) },
        Kind::ANALYSIS_RUN => const { &object(analysis::RUN, STATUS.generated("runStatus")) },
        _ => const { &object(analysis::TEMPLATE, STATUS) },
    })
}
