//! The end of a text report: what was judged, and what was not.

use std::fmt::Write;

use rollguard_manifests::Skip;
use rollguard_runtime::validate::Severity;

use super::{controller_in_words, counted, plain, severity_name, without_line_commands};
use crate::check::{Diagnostic, Report};

pub fn summary(report: &Report) -> String {
    let (excluded, skipped): (Vec<_>, Vec<_>) = report.skipped.iter().partition(|skip| skip.is_excluded());
    let is_whole = report.errors.is_empty() && skipped.is_empty() && !report.releases.is_empty();
    let found = severities(&report.diagnostics)
        .unwrap_or_else(|| if is_whole { "nothing wrong" } else { "no findings" }.to_owned());
    let releases = match report.releases.len() {
        0 => "no Rollout or Canary".to_owned(),
        count => counted(count, "release"),
    };
    let mut line = format!("Checked {}, with {releases}: {found}.", counted(report.objects, "object"));
    let fixable = report.diagnostics.iter().filter(|found| crate::fix::is_possible(found)).count();
    let parts = [
        (fixable, format!(" `--fix` can repair {fixable}.")),
        (skipped.len(), format!(" Skipped {}.", skipped.len())),
        (excluded.len(), format!(" Excluded {}.", excluded.len())),
        (report.errors.len(), format!(" Incomplete: {}.", counted(report.errors.len(), "failure"))),
    ];
    line.extend(parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words));
    let used = |used| format!("Assuming {}\n", plain(&controller_in_words(used)));
    let controllers: String = report.controllers.iter().map(used).collect();
    format!("{}{}{line}\n", skips(&report.skipped), without_line_commands(&controllers))
}

/// Such as "1 error, 2 notes".
pub fn severities(diagnostics: &[Diagnostic]) -> Option<String> {
    let count = |severity| (diagnostics.iter().filter(|found| found.severity == severity).count(), severity);
    let counts = [Severity::Error, Severity::Warning, Severity::Note]
        .map(count)
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let words: Vec<_> = counts.map(|(count, severity)| counted(count, severity_name(severity))).collect();
    (!words.is_empty()).then(|| words.join(", "))
}

/// Those with the same help are listed together.
pub fn skips(skipped: &[Skip]) -> String {
    let mut sorted: Vec<_> = skipped.iter().collect();
    sorted.sort_by_key(|skip| &skip.help);
    let mut text = String::new();
    for group in sorted.chunk_by(|a, b| a.help == b.help) {
        for Skip { path, reason, .. } in group {
            let _ = writeln!(text, "skipped {}: {}", plain(path), plain(reason));
        }
        if !group[0].is_excluded() {
            let _ = writeln!(text, "  = help: {}", group[0].help);
        }
        text.push('\n');
    }
    without_line_commands(&text).into_owned()
}

/// A skip on one line.
pub fn skip_in_words(Skip { path, reason, help, .. }: &Skip) -> String {
    format!("skipped {path}: {reason}{}{help}", if help.is_empty() { "" } else { "; " })
}
