//! What the API server refuses in the objects of a release.

mod invalid_value;
mod missing_field;
mod unknown_field;
mod wrong_type;

use std::rc::Rc;

use super::conformance;
use super::family::{Family, register};
use super::prelude::*;
use crate::references::members;
use crate::schema::argo;
use crate::schema::validator::{Fault, Problem};

/// It runs last, since a rule that knows the field says it better.
pub(super) const FAMILY: Family =
    register!(concerns, [unknown_field, wrong_type, missing_field, invalid_value]);

fn concerns(subject: Object, cx: &Context) -> bool {
    !cx.is_accepted() && members::is_in_a_release(subject, &cx.given)
}

/// How the subject differs from its schema, unless the `rollout/` rules report that.
fn faults_of_form<'a>(cx: &mut Context<'a>) -> Rc<Vec<Fault<'a>>> {
    if argo::KINDS.contains(&cx.subject().kind()) { Rc::default() } else { conformance::faults(cx) }
}

/// The faults at fields where no other rule has found an error.
fn unreported<'f, 'a>(faults: &'f [Fault<'a>], cx: &Context) -> Vec<&'f Fault<'a>> {
    let is_fault = |fault: &&Fault| !matches!(fault.problem, Problem::Recent(_));
    faults.iter().filter(is_fault).filter(|fault| !cx.has_error_at(fault.at)).collect()
}
