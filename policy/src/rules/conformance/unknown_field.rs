//! Tells a misspelt field from a misplaced one, and both from one that may be newer than our schema.

use crate::rules::prelude::*;
use crate::rules::spelling::is_slip;
use crate::schema::validator::{Fault, Problem};
use crate::schema::{Expected, Schema};
use crate::wording::closest;

/// Indentation is seldom further off.
const MOST_LEVELS: usize = 3;

/// The search is slow, and a rule lists no more findings than this.
const MOST_SEARCHES: usize = 100;

/// Reports each unknown field among `faults`. `effect` ends the messages. `is_up_to_date` says whether our
/// schema has every field of the one in use, and `otherwise` is the advice for a field that resembles none.
pub(in crate::rules) fn report_unknown<'a>(
    faults: &[Fault<'a>],
    effect: &str,
    (is_up_to_date, otherwise): (bool, &str),
    cx: &mut Context<'a>,
) {
    let unknown = faults.iter().filter(|fault| matches!(fault.problem, Problem::Unknown));
    for (count, fault) in unknown.enumerate() {
        let (field, key) = (fault.at, fault.at.key().unwrap_or_default());
        if let Some(meant) = meant(fault) {
            let message = format!("`{key}` is not a known field, {effect}");
            let report = cx.report(field, message, format!("did you mean `{meant}`?"));
            if field.parent().fields().filter(|(other, _)| is_slip(other, meant)).nth(1).is_none() {
                report.fix_by_renaming(field, meant);
            }
            continue;
        }
        // Generators write `creationTimestamp: null`, and clients leave a null out.
        if fault.schema.is_users_own() && !field.exists() {
            continue;
        }
        let root = super::schema(cx).filter(|_| count < MOST_SEARCHES);
        let (problem, help) = match (root.and_then(|root| nearest_home(fault, root)), resembled(fault)) {
            (Some(home), _) => {
                ("does not belong here", format!("check the indentation: it goes under `{home}`"))
            }
            (None, Some(meant)) => ("is not a known field", format!("did you mean `{meant}`?")),
            _ if fault.schema.is_users_own() => {
                ("is not in the CRD", "remove it, or upgrade the CRD".to_owned())
            }
            _ if is_up_to_date => ("is not a known field", otherwise.to_owned()),
            _ => {
                let message = format!("`{key}` is not a known field, so it was not checked");
                cx.report(field, message, otherwise).severity(Severity::Note);
                continue;
            }
        };
        let severity = if fault.schema.is_users_own() { Severity::Error } else { Severity::Warning };
        cx.report(field, format!("`{key}` {problem}, {effect}"), help).severity(severity);
    }
}

/// The field that an unknown one is a misspelling of, beyond reasonable doubt.
pub(super) fn meant<'a>(fault: &Fault<'a>) -> Option<&'a str> {
    resembled(fault).filter(|meant| is_slip(fault.at.key().unwrap_or_default(), meant))
}

fn resembled<'a>(fault: &Fault<'a>) -> Option<&'a str> {
    let (map, key) = (fault.at.parent(), fault.at.key()?);
    let unused = fault.schema.field_names().into_iter().filter(|name| map.find(name).is_none());
    // Flagger's `analysis` was once `canaryAnalysis`.
    closest(if key == "canaryAnalysis" { "analysis" } else { key }, unused)
}

/// The dotted path of a map a few levels up or down that does have such a field.
fn nearest_home<'a>(fault: &Fault<'a>, root: Schema<'a>) -> Option<String> {
    let key = fault.at.key()?;
    let mut way = Vec::new();
    let mut node = fault.at.parent();
    while !node.is(node.parent()) {
        way.extend(node.key());
        node = node.parent();
    }
    way.reverse();
    let at = |path: &[&str]| path.iter().fold(root, |schema, key| inside(schema, key));
    let mut below = vec![(way.clone(), fault.schema)];
    for levels in 1..=MOST_LEVELS {
        let step = |(path, schema): &(Vec<&'a str>, Schema<'a>)| {
            let nested = schema.field_names().into_iter().map(|name| (name, inside(*schema, name)));
            let structs = nested.filter(|(_, inner)| !inner.field_names().is_empty());
            Vec::from_iter(structs.map(|(name, inner)| ([&path[..], &[name]].concat(), inner)))
        };
        below = below.iter().flat_map(step).collect();
        let above = way.len().checked_sub(levels).filter(|length| *length > 0).map(|length| &way[..length]);
        let homes = above.map(|path| (path, at(path))).into_iter();
        let mut homes = homes.chain(below.iter().map(|(path, schema)| (&path[..], *schema)));
        if let Some((path, _)) = homes.find(|(_, schema)| schema.field_names().contains(&key)) {
            return Some(path.join("."));
        }
    }
    None
}

/// The schema of a field, or of its items if it is a list.
fn inside<'a>(schema: Schema<'a>, key: &str) -> Schema<'a> {
    let field = schema.field(key);
    if field.expected() == Expected::List { field.item() } else { field }
}
