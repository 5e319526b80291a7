//! `--format sarif`: SARIF 2.1.0.

use std::fmt::Write;

use rollguard_manifests::ObjectRef;
use rollguard_runtime::validate::Rule;
use serde_json::{Value, json};

use super::pipelines::fingerprints;
use super::words::headline;
use super::{severity_name, skip_in_words};
use crate::check::{Diagnostic, Place, Report};

pub fn sarif(report: &Report, rules: &[Rule]) -> Value {
    let results: Vec<_> =
        report.diagnostics.iter().zip(fingerprints(&report.diagnostics)).map(result).collect();
    let errors = report.errors.iter().map(|error| ("error", format!("{error:#}")));
    let notices = errors.chain(report.skipped.iter().map(|skip| ("note", skip_in_words(skip))));
    let notices: Vec<_> =
        notices.map(|(level, text)| json!({"level": level, "message": message(&text)})).collect();
    let invocation =
        json!({"executionSuccessful": report.errors.is_empty(), "toolExecutionNotifications": notices});
    let driver = json!({
        "name": "rollguard",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().map(descriptor).collect::<Vec<_>>(),
    });
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "columnKind": "unicodeCodePoints", "results": results}],
    })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
        "defaultConfiguration": {"level": severity_name(rule.severity)},
    })
}

fn result((found, fingerprint): (&Diagnostic, String)) -> Value {
    let related = found.related.iter().zip(0..).map(|(place, id)| {
        let mut location = location(place, found);
        location["id"] = json!(id);
        location
    });
    json!({
        "ruleId": found.rule,
        "level": severity_name(found.severity),
        "message": message(&format!("{}\nhelp: {}", headline(found), found.help)),
        "locations": [location(&found.place, found)],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": {"rollguard/v1": fingerprint},
    })
}

/// GitHub refuses the whole upload if one location has no file. A live object borrows that of a neighbour.
fn location(place: &Place, found: &Diagnostic) -> Value {
    let nearby = || [&found.place].into_iter().chain(&found.related).find_map(Place::position);
    let position = place.position().or_else(nearby).or_else(|| found.subject.locate(""));
    let ObjectRef { kind, namespace, name, .. } = &place.manifest.id;
    let in_cluster = || (format!("cluster/{}/{kind}/{name}", namespace.as_deref().unwrap_or("-")), 1, 1);
    let (file, line, column) = position.map_or_else(in_cluster, |position| position.on_disk());
    let mut location = json!({
        "logicalLocations": [{"fullyQualifiedName": format!("{}{}", place.manifest, place.path)}],
        "physicalLocation": {"artifactLocation": {"uri": uri(&file)}, "region": {"startLine": line, "startColumn": column}},
    });
    if !place.label.is_empty() {
        location["message"] = message(&place.label);
    }
    location
}

/// Viewers turn `[text](target)` into a link even in plain text.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (")})
}

fn uri(path: &str) -> String {
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "" });
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}
