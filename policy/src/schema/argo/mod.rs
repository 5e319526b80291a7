//! The one description of Argo Rollouts' kinds. The `rollout/` rules check objects against it, and
//! `stored` predicts an apply from it.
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

use crate::model::{Kind, Node, Object, same};

/// The kinds that are described here.
pub(crate) const KINDS: &[Kind] = &[
    Kind::ROLLOUT,
    Kind::EXPERIMENT,
    Kind::ANALYSIS_TEMPLATE,
    Kind::CLUSTER_ANALYSIS_TEMPLATE,
    Kind::ANALYSIS_RUN,
];

/// Each value in `object` whose shape is known, parents first.
pub(crate) fn shapes(object: Object<'_>) -> Vec<(Node<'_>, Shape)> {
    let mut shapes = Vec::with_capacity(64);
    walk(object.root(), root(object.kind()), &mut shapes);
    shapes
}

fn walk<'a>(node: Node<'a>, shape: Shape, shapes: &mut Vec<(Node<'a>, Shape)>) {
    shapes.push((node, shape));
    // The API server drops a null from a map, but not from a list.
    let present = || node.fields().filter(|(_, child)| child.exists());
    match shape {
        Shape::List(item) => node.items().for_each(|child| walk(child, *item, shapes)),
        Shape::Map(value) => present().for_each(|(_, child)| walk(child, *value, shapes)),
        Shape::Struct(fields) => {
            for (key, child) in present() {
                if let Some(field) = find(fields, key) {
                    walk(child, field.shape, shapes);
                }
            }
        }
        _ => {}
    }
}

pub(crate) fn find(fields: &'static [Field], key: &str) -> Option<&'static Field> {
    fields.iter().find(|field| same(field.name, key))
}

/// Every place where a kind has a field called `key`, as the keys that lead to it.
pub(crate) fn homes_of(kind: Kind, key: &str) -> Vec<Vec<&'static str>> {
    let (mut homes, mut pending) = (Vec::new(), vec![(Vec::new(), root(kind))]);
    while let Some((path, shape)) = pending.pop() {
        match shape {
            Shape::List(item) => pending.push((path, *item)),
            Shape::Struct(fields) => {
                let nested =
                    fields.iter().filter(|field| matches!(field.shape, Shape::List(_) | Shape::Struct(_)));
                pending.extend(nested.map(|field| ([&path[..], &[field.name]].concat(), field.shape)));
                homes.extend(find(fields, key).map(|_| path));
            }
            _ => {}
        }
    }
    homes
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
