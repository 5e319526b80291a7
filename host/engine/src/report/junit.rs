//! `--format junit`: a test case for each finding.

use rollguard_runtime::validate::Severity;

use super::escape::xml;
use super::pipelines::on_disk;
use super::severity_name;
use crate::check::Diagnostic;

/// A finding of at least `failing` is a failure, and any other is a skipped case.
pub fn junit(diagnostics: &[Diagnostic], failing: Severity) -> String {
    let failures = diagnostics.iter().filter(|found| found.severity >= failing).count();
    let skipped = diagnostics.len() - failures;
    let mut cases: Vec<_> = diagnostics.iter().map(|found| case(found, failing)).collect();
    if cases.is_empty() {
        // Several CI systems take a report with no cases for a broken one.
        cases.push("    <testcase classname=\"rollguard\" name=\"check\"/>\n".to_owned());
    }
    let counts = format!(r#"name="rollguard" tests="{}" failures="{failures}" errors="0""#, cases.len());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  \
         <testsuite {counts} skipped=\"{skipped}\">\n{}  </testsuite>\n</testsuites>\n",
        cases.concat()
    )
}

fn case(found: &Diagnostic, failing: Severity) -> String {
    let name = xml(format!("{} {}", found.place.manifest, found.place.path).trim_end());
    let place = on_disk(found).map(|(file, line, _)| format!(r#" file="{}" line="{line}""#, xml(&file)));
    let (rule, message, help) = (xml(&found.rule), xml(&found.message), xml(&found.help));
    let severity = severity_name(found.severity);
    let verdict = if found.severity >= failing {
        format!(r#"<failure type="{severity}" message="{message}">help: {help}</failure>"#)
    } else {
        format!(r#"<skipped message="{severity}: {message}"/>"#)
    };
    let place = place.unwrap_or_default();
    format!("    <testcase classname=\"{rule}\" name=\"{name}\"{place}>\n      {verdict}\n    </testcase>\n")
}
