//! The least that a host does: checks each object with the others that the policy asks for.

use rollguard_policy::api::Setting;
use rollguard_policy::api::validate::{Finding, Reference, Request, Target};
use rollguard_policy::validate;
use serde_json::Value;

/// An object, and what it needs beside it.
struct Entry<'a> {
    object: &'a Value,
    references: Vec<Reference>,
}

pub fn all(manifests: &[Value], live: &[Value], settings: &[Setting]) -> Result<Vec<Finding>, String> {
    let settings =
        &[settings, &[Setting { name: "enable".to_owned(), value: "pedantic".to_owned() }]].concat();
    let mut entries = Vec::new();
    let only_live =
        live.iter().filter(|live| manifests.iter().all(|object| identity(object) != identity(live)));
    for object in manifests.iter().chain(only_live) {
        let references =
            validate::references(&object.to_string(), settings).map_err(|error| error.message)?;
        entries.push(Entry { object, references });
    }

    let mut findings = Vec::new();
    for (index, subject) in manifests.iter().enumerate() {
        let previous = live.iter().find(|live| identity(live) == identity(subject));
        let mut related: Vec<_> =
            related(index, &entries).into_iter().map(|index| entries[index].object).collect();
        if previous.is_some() {
            related.extend(live.iter().filter(|live| live["spec"]["names"]["kind"] == subject["kind"]));
        }
        let request = Request {
            subject: subject.to_string(),
            previous: previous.map(Value::to_string),
            related: related.into_iter().map(Value::to_string).collect(),
            settings: settings.to_vec(),
        };
        findings.extend(validate::check(&request).map_err(|error| error.message)?);
    }
    Ok(findings)
}

/// The indexes of the entries that `subject` needs.
fn related(subject: usize, entries: &[Entry]) -> Vec<usize> {
    let (mut found, mut followed, mut next) = (Vec::new(), vec![subject], 0);
    while let Some(&from) = followed.get(next) {
        next += 1;
        for reference in &entries[from].references {
            for index in (0..entries.len()).filter(|index| answers(&entries[*index], reference)) {
                if index != subject && !found.contains(&index) {
                    found.push(index);
                }
                if reference.follow && !followed.contains(&index) {
                    followed.push(index);
                }
            }
        }
    }
    found
}

fn answers(entry: &Entry, reference: &Reference) -> bool {
    let refers_to = |named: &Target| {
        entry.references.iter().any(|own| own.target.name.is_some() && selects(named, &own.target))
    };
    selects(&reference.target, &identity(entry.object))
        && reference.referring_to.as_ref().is_none_or(refers_to)
}

fn selects(wanted: &Target, actual: &Target) -> bool {
    let may_match = |a: &Option<String>, b: &Option<String>| a.is_none() || b.is_none() || a == b;
    (&wanted.group, &wanted.kind) == (&actual.group, &actual.kind)
        && may_match(&wanted.namespace, &actual.namespace)
        && may_match(&wanted.name, &actual.name)
}

fn identity(object: &Value) -> Target {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
    let api_version = text("/apiVersion").unwrap_or_default();
    Target {
        group: api_version.split_once('/').map_or("", |(group, _)| group).to_owned(),
        kind: text("/kind").unwrap_or_default(),
        namespace: text("/metadata/namespace"),
        name: text("/metadata/name"),
    }
}
