//! The subject held to its schema, and the words for what the validator finds. Rules of several families
//! report these, each for its own kinds.

mod unknown_field;
mod wrong_type;

use std::collections::BTreeSet;
use std::rc::Rc;

pub(super) use unknown_field::report_unknown;
pub(super) use wrong_type::report_wrong_type;

use super::prelude::*;
use crate::schema::validator::{self, Fault, Problem};
use crate::schema::{Schema, argo};
use crate::server::Objection;
use crate::settings::Accepted;

pub(super) const REFUSED: &str = "so the API server refuses it";
pub(super) const REFUSED_OR_DROPPED: &str = "so it is refused or silently dropped";

/// The subject's CRD if that was given, or else our own schema.
pub(super) fn schema<'a>(cx: &Context<'a>) -> Option<Schema<'a>> {
    let crds = if cx.settings.accepted == Accepted::Never { Vec::new() } else { cx.related(Kind::CRD) };
    Schema::defined(cx.subject(), &crds).or_else(|| Schema::built_in(cx.subject()))
}

/// How the subject differs from its schema.
pub(super) fn faults<'a>(cx: &mut Context<'a>) -> Rc<Vec<Fault<'a>>> {
    if let Some(known) = &cx.shared.faults {
        return known.clone();
    }
    let (subject, schema) = (cx.subject(), schema(cx));
    let by =
        |schema: Option<_>| schema.map_or(Vec::new(), |schema| validator::faults(subject.root(), schema));
    let mut faults = by(schema);
    // No CRD says which fields the controller cannot do without.
    if schema.is_some_and(Schema::is_users_own) && argo::KINDS.contains(&subject.kind()) {
        let reported = faults.iter().map(|fault| fault.at.pointer()).into_set();
        let is_lacking = |fault: &Fault| matches!(fault.problem, Problem::Missing | Problem::Empty);
        let own = by(Schema::built_in(subject)).into_iter().filter(is_lacking);
        faults.extend(own.filter(|fault| !reported.contains(&fault.at.pointer())));
    }
    cx.shared.faults.insert(Rc::new(faults)).clone()
}

/// Reports each of `chosen` that is a required field and is missing or empty. One that is only misspelt is
/// left to the unknown field among `all`. `effect` ends the messages.
pub(super) fn report_missing<'f, 'a: 'f>(
    chosen: impl IntoIterator<Item = &'f Fault<'a>>,
    all: &[Fault],
    effect: &str,
    cx: &mut Context,
) {
    let mut misspelt = None;
    for fault in chosen {
        let name = fault.at.key().unwrap_or_default();
        let state = match fault.problem {
            Problem::Missing => "missing",
            Problem::Empty => "empty",
            _ => continue,
        };
        let misspelt = misspelt.get_or_insert_with(|| {
            let unknown = all.iter().filter(|fault| matches!(fault.problem, Problem::Unknown));
            unknown
                .filter_map(|fault| Some((fault.at.parent().pointer(), unknown_field::meant(fault)?)))
                .into_set()
        });
        if !misspelt.contains(&(fault.at.parent().pointer(), name)) {
            cx.report(
                fault.at,
                format!("the required field `{name}` is {state}, {effect}"),
                format!("set `{name}`"),
            );
        }
    }
}

/// Drops the objections that only follow from a value that the server cannot read.
pub(super) fn unexplained<'a>(mut objections: Vec<Objection<'a>>, faults: &[Fault]) -> Vec<Objection<'a>> {
    if objections.is_empty() {
        return objections;
    }
    let (mut unread, mut with_unknown_field) = (BTreeSet::new(), BTreeSet::new());
    for fault in faults {
        match fault.problem {
            Problem::Recent(_) => false,
            Problem::Unknown => {
                unknown_field::meant(fault).is_some()
                    && with_unknown_field.insert(fault.at.parent().pointer())
            }
            _ => unread.insert(fault.at.pointer()),
        };
    }
    objections.retain(|Objection { at, .. }| {
        let pointer = at.pointer();
        let mut ways = pointer.match_indices('/').map(|(end, _)| &pointer[..end]).chain([pointer.as_str()]);
        let holder = if at.exists() { *at } else { at.parent() };
        !ways.any(|way| unread.contains(way)) && !with_unknown_field.contains(&holder.pointer())
    });
    objections
}

/// Reports one of the server's own rules. `effect` ends the message.
pub(super) fn report_objection(objection: Objection, effect: &str, cx: &mut Context) {
    let Objection { at, fault, help, other, fix } = objection;
    let mut report = cx.report(at, format!("{fault}, {effect}"), help);
    if let Some((other, label)) = other {
        report = report.related(other, label);
    }
    if let Some(value) = fix {
        report.fix_by_setting(at, value);
    }
}
