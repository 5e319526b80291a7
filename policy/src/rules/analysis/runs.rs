//! Looks up the templates that an analysis needs.

use crate::model::analysis::{Call, Run, TemplateRef};
use crate::rules::prelude::*;

/// The run of each call in a Rollout or an Experiment; none for any other kind.
pub fn all<'a>(subject: Object<'a>, cx: &Context<'a>) -> Vec<Run<'a>> {
    Call::all(subject).into_iter().map(|call| of(call, cx)).collect()
}

pub fn of<'a>(call: Call<'a>, cx: &Context<'a>) -> Run<'a> {
    Run::resolve(call, &|reference| template(reference, call.node.object().namespace(), cx))
}

/// The template that a reference leads to, on behalf of a caller in `namespace`.
pub fn template<'a>(
    reference: TemplateRef<'a>,
    namespace: Namespace<'a>,
    cx: &Context<'a>,
) -> Option<Object<'a>> {
    let (kind, namespace) = reference.scope(namespace);
    cx.find(kind, namespace, reference.name().text()?)
}
