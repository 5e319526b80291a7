//! The native formats of GitHub Actions, Azure Pipelines and GitLab CI.

use std::collections::HashMap;

use rollguard_runtime::validate::Severity;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::repeats::grouped;
use super::words::{headline, on_disk, with_deployer};
use super::{plain, skip_in_words};
use crate::check::{Diagnostic, Report};

/// Workflow commands, which become annotations on a pull request.
pub fn github(report: &Report) -> String {
    let data = |text: &str| plain(text).replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = |same: Vec<&Diagnostic>| {
        let found = same[0];
        let level = match found.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let place = on_disk(found)
            .map(|(file, line, column)| format!("file={},line={line},col={column},", property(&file)));
        let (title, message, help) =
            (property(&found.rule), data(&headline_of_all(&same)), data(&found.help));
        format!("::{level} {}title={title}::{message}%0Ahelp: {help}\n", place.unwrap_or_default())
    };
    let errors = report
        .errors
        .iter()
        .map(|error| format!("::error title=rollguard::{}\n", data(&format!("{error:#}"))));
    let skipped = report.skipped.iter().filter(|skip| !skip.is_excluded());
    let skipped = skipped.map(|skip| format!("::notice title=rollguard::{}\n", data(&skip_in_words(skip))));
    grouped(&report.diagnostics, on_disk).into_iter().map(line).chain(errors).chain(skipped).collect()
}

/// Logging commands. Azure has no level for a note, so that is a plain line.
pub fn azure(report: &Report) -> String {
    let data = |text: &str| plain(text).replace('%', "%AZP25");
    let property = |text: &str| data(text).replace(';', "%3B").replace(']', "%5D");
    let line = |same: Vec<&Diagnostic>| {
        let found = same[0];
        let words = format!("{}; help: {}", headline_of_all(&same), found.help);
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
    let errors = report
        .errors
        .iter()
        .map(|error| format!("##vso[task.logissue type=error;]{}\n", data(&format!("{error:#}"))));
    grouped(&report.diagnostics, on_disk).into_iter().map(line).chain(errors).collect()
}

/// A Code Quality report.
pub fn gitlab(report: &Report) -> Value {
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
    let failure = |error: &anyhow::Error| {
        let words = format!("{error:#}");
        json!({
            "check_name": "rollguard",
            "fingerprint": format!("{:x}", Sha256::digest(&words)),
            "severity": "blocker",
            // An error starts with its file.
            "location": {"path": words.split(':').next(), "lines": {"begin": 1}},
            "description": words,
        })
    };
    let issues = report.diagnostics.iter().zip(fingerprints(&report.diagnostics)).map(issue);
    issues.chain(report.errors.iter().map(failure)).collect()
}

/// An id for each finding that stays the same when lines move or messages are reworded.
pub(super) fn fingerprints(diagnostics: &[Diagnostic]) -> impl Iterator<Item = String> {
    let mut seen = HashMap::new();
    diagnostics.iter().map(move |found| {
        let file = found.place.manifest.file().map_or("", |file| &file.name);
        let key =
            format!("{}\0{file}\0{}\0{}", found.rule, with_deployer(&found.place.manifest), found.place.path);
        let repeats = seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(0_usize);
        format!("{:x}", Sha256::digest(format!("{key}\0{repeats}")))
    })
}

/// A finding's headline, with the other objects that its line gives the same fault.
fn headline_of_all(same: &[&Diagnostic]) -> String {
    let others: Vec<_> = same[1..].iter().map(|found| with_deployer(&found.place.manifest)).collect();
    let others =
        if others.is_empty() { String::new() } else { format!("; the same in {}", others.join(", ")) };
    headline(same[0]) + &others
}
