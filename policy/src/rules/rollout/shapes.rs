//! The subject's values paired with their shapes, for the rules that check it against the schema.

use std::rc::Rc;

use crate::rules::prelude::*;
use crate::schema::argo::{self, Field, Shape};

/// Each value in the subject whose shape is known, parents first.
pub(super) fn shapes<'a>(cx: &mut Context<'a>) -> Rc<Vec<(Node<'a>, Shape)>> {
    let subject = cx.subject();
    cx.shared.shapes.get_or_insert_with(|| argo::shapes(subject).into()).clone()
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
