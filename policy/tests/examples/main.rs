//! Runs the bad and the good example of every rule, as `rollguard explain` prints them.
//!
//! An example is a few lines, so `cases/<family>.yaml` says what surrounds it. Both examples of a rule
//! get the same surroundings: only the documented text can make the difference.

mod case;
mod check;
mod scene;

use rollguard_policy::api::validate::{Finding, Rule, Severity};
use rollguard_policy::validate;

use case::Cases;

#[test]
fn a_bad_example_raises_its_rule() {
    judge_examples("Bad", |rule, findings| {
        let is_raised = findings.iter().any(|finding| finding.rule == rule.id);
        (!is_raised).then(|| format!("is not reported{}", list(findings)))
    });
}

#[test]
fn a_good_example_raises_neither_its_rule_nor_any_error() {
    judge_examples("Good", |rule, mut findings| {
        findings.retain(|finding| finding.rule == rule.id || finding.severity == Severity::Error);
        (!findings.is_empty()).then(|| format!("is reported{}", list(findings)))
    });
}

#[test]
fn every_case_belongs_to_a_rule() {
    let rules = validate::rules();
    for id in Cases::load().ids() {
        assert!(rules.iter().any(|rule| rule.id == id), "there is a case for {id}, but no such rule");
    }
}

/// Fails with all that `complain` says about the findings of each rule's example under `heading`.
fn judge_examples(heading: &str, complain: impl Fn(&Rule, Vec<Finding>) -> Option<String>) {
    let cases = Cases::load();
    let mut complaints = Vec::new();
    for rule in validate::rules() {
        let complaint = match cases.run(&rule.id, example(&rule, heading)) {
            Ok(findings) => complain(&rule, findings),
            Err(error) => Some(format!("cannot be run: {error}")),
        };
        complaints.extend(complaint.map(|complaint| format!("{}: the example {complaint}", rule.id)));
    }
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

fn example<'r>(rule: &'r Rule, heading: &str) -> &'r str {
    let (_, rest) = rule.explanation.split_once(&format!("{heading}:\n\n```yaml\n")).expect("an example");
    rest.split_once("```").expect("the end of the example").0
}

fn list(findings: Vec<Finding>) -> String {
    let line =
        |Finding { rule, location, message, .. }| format!("\n    {rule} at {}: {message}", location.path);
    findings.into_iter().map(line).collect()
}
