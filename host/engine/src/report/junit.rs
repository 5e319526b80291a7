//! `--format junit`: a test case for each finding.

use rollguard_runtime::validate::Severity;

use super::escape::xml;
use super::words::{on_disk, rendered, with_deployer};
use super::{severity_name, skip_in_words};
use crate::check::{Diagnostic, Report};

/// A finding of at least `failing` is a failure, and any other is a skipped case.
pub fn junit(report: &Report, failing: Severity) -> String {
    let (diagnostics, errors) = (&report.diagnostics, report.errors.len());
    let failures = diagnostics.iter().filter(|found| found.severity >= failing).count();
    let skipped = diagnostics.len() - failures + report.skipped.len();
    let mut cases: Vec<_> = diagnostics.iter().map(|found| case(found, failing)).collect();
    cases.extend(report.errors.iter().map(|error| not_judged("error", "input", &format!("{error:#}"))));
    cases.extend(report.skipped.iter().map(|skip| not_judged("skipped", &skip.path, &skip_in_words(skip))));
    if cases.is_empty() {
        // Several CI systems take a report with no cases for a broken one.
        cases.push("    <testcase classname=\"rollguard\" name=\"check\"/>\n".to_owned());
    }
    let counts =
        format!(r#"name="rollguard" tests="{}" failures="{failures}" errors="{errors}""#, cases.len());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  \
         <testsuite {counts} skipped=\"{skipped}\">\n{}  </testsuite>\n</testsuites>\n",
        cases.concat()
    )
}

fn not_judged(element: &str, name: &str, why: &str) -> String {
    let (name, why) = (xml(name), xml(why));
    format!(
        "    <testcase classname=\"rollguard\" name=\"{name}\">\n      <{element} message=\"{why}\"/>\n    </testcase>\n"
    )
}

fn case(found: &Diagnostic, failing: Severity) -> String {
    let name = xml(format!("{} {}", with_deployer(&found.place.manifest), found.place.path).trim_end());
    let place = on_disk(found).map(|(file, line, _)| format!(r#" file="{}" line="{line}""#, xml(&file)));
    let (rule, message, help) = (xml(&found.rule), xml(&found.message), xml(&found.help));
    let rendered =
        rendered(&found.place).map(|line| format!("\nrendered as: {}", xml(&line))).unwrap_or_default();
    let severity = severity_name(found.severity);
    let verdict = if found.severity >= failing {
        format!(r#"<failure type="{severity}" message="{message}">help: {help}{rendered}</failure>"#)
    } else {
        format!(r#"<skipped message="{severity}: {message}"/>"#)
    };
    let place = place.unwrap_or_default();
    format!("    <testcase classname=\"{rule}\" name=\"{name}\"{place}>\n      {verdict}\n    </testcase>\n")
}
