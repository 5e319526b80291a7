//! The native formats of GitHub Actions, Azure Pipelines and GitLab CI.

use std::collections::HashMap;

use rollguard_runtime::validate::Severity;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::plain;
use crate::check::Diagnostic;

/// Workflow commands, which become annotations on a pull request.
pub fn github(diagnostics: &[Diagnostic]) -> String {
    let data = |text: &str| plain(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = |found: &Diagnostic| {
        let level = match found.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let place = on_disk(found)
            .map(|(file, line, column)| format!("file={},line={line},col={column},", property(&file)));
        let (title, message, help) = (property(&found.rule), data(&headline(found)), data(&found.help));
        format!("::{level} {}title={title}::{message}%0Ahelp: {help}\n", place.unwrap_or_default())
    };
    diagnostics.iter().map(line).collect()
}

/// Logging commands. Azure has no level for a note, so that is a plain line.
pub fn azure(diagnostics: &[Diagnostic]) -> String {
    let data = |text: &str| plain(text).replace('%', "%AZP25");
    let property = |text: &str| data(text).replace(';', "%3B").replace(']', "%5D");
    let line = |found: &Diagnostic| {
        let words = format!("{}; help: {}", headline(found), found.help);
        let level = match found.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => return format!("note[{}]: {}\n", plain(&found.rule), plain(&words)),
        };
        let place = on_disk(found).map(|(file, line, column)| {
            format!("sourcepath={};linenumber={line};columnnumber={column};", property(&file))
        });
        let (place, code) = (place.unwrap_or_default(), property(&found.rule));
        format!("##vso[task.logissue type={level};{place}code={code};]{}\n", data(&words))
    };
    diagnostics.iter().map(line).collect()
}

/// A Code Quality report.
pub fn gitlab(diagnostics: &[Diagnostic]) -> Value {
    let issue = |(found, fingerprint): (&Diagnostic, String)| {
        let severity = match found.severity {
            Severity::Error => "critical",
            Severity::Warning => "minor",
            Severity::Note => "info",
        };
        let (path, line, _) = on_disk(found).unwrap_or_else(|| (found.place.manifest.to_string(), 1, 1));
        json!({
            "description": format!("{}; help: {}", headline(found), found.help),
            "check_name": found.rule,
            "fingerprint": fingerprint,
            "severity": severity,
            "location": {"path": path, "lines": {"begin": line}},
        })
    };
    diagnostics.iter().zip(fingerprints(diagnostics)).map(issue).collect()
}

/// An id for each finding that stays the same when lines move or messages are reworded.
pub(super) fn fingerprints(diagnostics: &[Diagnostic]) -> impl Iterator<Item = String> {
    let mut seen = HashMap::new();
    diagnostics.iter().map(move |found| {
        let file = found.place.manifest.file().map_or("", |file| &file.name);
        let key = format!("{}\0{file}\0{}\0{}", found.rule, found.place.manifest, found.place.path);
        let repeats = seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(0_usize);
        format!("{:x}", Sha256::digest(format!("{key}\0{repeats}")))
    })
}

/// The message with its object, for formats that show no snippet.
pub(super) fn headline(found: &Diagnostic) -> String {
    format!("{}: {}", found.place.manifest, found.message)
}

pub(super) fn on_disk(found: &Diagnostic) -> Option<(String, usize, usize)> {
    found.place.position().map(|position| position.on_disk())
}
