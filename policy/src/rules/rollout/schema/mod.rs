//! The names and types of the fields of Argo Rollouts' kinds, and a walk that pairs an object with them.

mod analysis;
mod common;
mod rollout;

pub(in crate::rules) use analysis::PROVIDERS;
pub(super) use rollout::STEP_KINDS;

use std::rc::Rc;

use crate::model::{Kind, Node, same};
use crate::releases::ArgoVersion;
use crate::rules::Context;
use crate::wording::closest;

/// The kinds that have a table here.
pub(in crate::rules) const KINDS: &[Kind] = &[
    Kind::ROLLOUT,
    Kind::EXPERIMENT,
    Kind::ANALYSIS_TEMPLATE,
    Kind::CLUSTER_ANALYSIS_TEMPLATE,
    Kind::ANALYSIS_RUN,
];

/// A key this close to a known one is a slip of the keyboard, not a field of a newer release.
const MOST_SLIPS: usize = 2;

/// What a field holds.
#[derive(Clone, Copy)]
pub(in crate::rules) enum Shape {
    /// Not looked into.
    Any,
    Bool,
    Int32,
    Int64,
    IntOrText,
    Text,
    /// A string that is of no use when empty.
    Name,
    List(&'static Shape),
    /// A map whose keys the user chooses.
    Map(&'static Shape),
    Struct(&'static [Field]),
}

#[derive(Clone, Copy)]
pub(in crate::rules) struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    /// The release in which it first appeared, unless every release has it.
    pub since: Option<ArgoVersion>,
}

const fn field(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, required: false, since: None }
}

const fn required(name: &'static str, shape: Shape) -> Field {
    Field { required: true, ..field(name, shape) }
}

impl Field {
    const fn since(self, major: u32, minor: u32) -> Self {
        Self { since: Some(ArgoVersion(major, minor)), ..self }
    }
}

/// Each value in the subject whose shape is known, parents first.
pub(super) fn shapes<'a>(cx: &mut Context<'a>) -> Rc<Vec<(Node<'a>, Shape)>> {
    let subject = cx.subject();
    let find = || {
        let mut shapes = Vec::with_capacity(64);
        walk(subject.root(), root(subject.kind()), &mut shapes);
        shapes.into()
    };
    cx.shared.shapes.get_or_insert_with(find).clone()
}

/// Calls `visit` for each map in the subject that has fixed fields.
pub(super) fn for_each_struct<'a>(
    cx: &mut Context<'a>,
    visit: impl Fn(Node<'a>, &'static [Field], &mut Context<'a>),
) {
    for (node, shape) in shapes(cx).iter() {
        match shape {
            Shape::Struct(fields) if node.is_map() => visit(*node, fields, cx),
            _ => {}
        }
    }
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

pub(in crate::rules) fn find(fields: &'static [Field], key: &str) -> Option<&'static Field> {
    fields.iter().find(|field| same(field.name, key))
}

/// Whether `key` is a misspelling of `name` beyond reasonable doubt.
pub(in crate::rules) fn is_slip(key: &str, name: &str) -> bool {
    key != name
        && closest(key, [name]).is_some()
        && strsim::osa_distance(&key.to_lowercase(), &name.to_lowercase()) <= MOST_SLIPS
}

/// Whether `map` has a misspelling of `name`. Then `rollout/unknown-field` names the cause, and
/// other rules need not report the effect.
pub(in crate::rules) fn has_slip(map: Node, name: &str) -> bool {
    map.fields().any(|(key, _)| is_slip(key, name))
}

/// Every place where a kind has a field called `key`, as the keys that lead to it.
pub(super) fn homes_of(kind: Kind, key: &str) -> Vec<Vec<&'static str>> {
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
    const fn object(spec: Shape) -> [Field; 5] {
        let any = Shape::Any;
        [
            field("apiVersion", any),
            field("kind", any),
            field("metadata", any),
            required("spec", spec),
            field("status", any),
        ]
    }
    match kind {
        Kind::ROLLOUT => Shape::Struct(const { &object(rollout::ROLLOUT) }),
        Kind::EXPERIMENT => Shape::Struct(const { &object(analysis::EXPERIMENT) }),
        Kind::ANALYSIS_RUN => Shape::Struct(const { &object(analysis::RUN) }),
        _ => Shape::Struct(const { &object(analysis::TEMPLATE) }),
    }
}
