//! The words for a decision.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::admission::Verdict;
use crate::api::validate::{Finding, Severity};
use crate::api::{InvalidInput, ObjectId};

/// Past either limit the API server may cut warnings short or drop them.
const WARNING_CHARACTERS: usize = 256;
const ALL_WARNINGS_CHARACTERS: usize = 4096;

const DENIAL_CHARACTERS: usize = 1024;
const ALL_DENIALS_CHARACTERS: usize = 8192;

/// `subject` is the object of the request, which lines need not name.
pub(super) fn of(
    mut denying: Vec<Finding>,
    mut others: Vec<Finding>,
    subject: Option<u32>,
    id: impl Fn(u32) -> Result<ObjectId, InvalidInput>,
) -> Result<Verdict, InvalidInput> {
    // Two subjects can find the same fault in an object that they share.
    let mut seen = BTreeSet::new();
    for findings in [&mut denying, &mut others] {
        findings.retain(|Finding { rule, message, location, .. }| {
            seen.insert((location.object, [&location.path, rule, message].map(String::clone)))
        });
    }
    others.sort_by_key(|finding| std::cmp::Reverse(finding.severity));

    let mut names = BTreeMap::new();
    // The rule, the message and the place, in the order in which they can least be spared.
    let mut line = |Finding { rule, message, location, .. }: &Finding| -> Result<_, InvalidInput> {
        let path = &location.path;
        if subject == Some(location.object) && !path.is_empty() {
            return Ok(format!("{rule}: {message} (at {path})"));
        }
        let name =
            names.entry(location.object).or_insert_with(|| id(location.object).map(describe)).clone()?;
        Ok(format!("{rule}: {message} (in {name}{}{path})", if path.is_empty() { "" } else { " at " }))
    };
    let denials = denying.iter().map(|finding| match finding.help.as_str() {
        "" => line(finding),
        help => line(finding).map(|line| format!("{line}; help: {help}")),
    });
    let denials = within(denials.collect::<Result<_, _>>()?, DENIAL_CHARACTERS, ALL_DENIALS_CHARACTERS);
    let warnings = others.iter().filter(|finding| finding.severity != Severity::Note).map(line);
    let warnings = within(warnings.collect::<Result<_, _>>()?, WARNING_CHARACTERS, ALL_WARNINGS_CHARACTERS);
    Ok(Verdict { allowed: denying.is_empty(), denials, warnings, denying, others })
}

fn describe(ObjectId { kind, namespace, name, .. }: ObjectId) -> String {
    match namespace {
        Some(namespace) => format!("{kind} {namespace}/{name}"),
        None => format!("{kind} {name}"),
    }
}

/// kubectl prints these lines in terminals and CI logs, which obey control characters and some markers.
fn printable(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    for character in line.chars() {
        let is_invisible =
            character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_invisible { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown.replace("##vso[", "##vso\\[").replace("##[", "##\\[")
}

/// Makes each line printable, shortens it to `each` characters, and counts those that do not fit in `total`.
fn within(lines: Vec<String>, each: usize, total: usize) -> Vec<String> {
    const ROOM_FOR_THE_COUNT: usize = 64;
    let (count, mut room) = (lines.len(), total - ROOM_FOR_THE_COUNT);
    let mut kept = Vec::new();
    for mut line in lines.iter().map(|line| printable(line)) {
        if line.chars().count() > each {
            line = line.chars().take(each - 3).chain("...".chars()).collect();
        }
        let Some(left) = room.checked_sub(line.chars().count()) else {
            kept.push(format!("and {} more; `rollguard check` shows all", count - kept.len()));
            break;
        };
        room = left;
        kept.push(line);
    }
    kept
}
