//! The commands that describe the tool, and the pages that must agree with them.

mod links;
#[cfg(unix)]
mod transcripts;

use std::fs;
use std::path::PathBuf;

use policies_tests::samples::WEIGHT_RULE;
use policies_tests::{Sandbox, files_below, repository};

fn pages() -> Vec<PathBuf> {
    [files_below(&repository("docs")), vec![repository("README.md")]].concat()
}

#[test]
fn the_rules_page_is_current() {
    let generated = Sandbox::with(&[]).run("rules --format markdown").stdout;
    let committed = fs::read_to_string(repository("docs/reference/rules.md")).unwrap();
    assert!(committed == generated, "run `cargo run -- rules --format markdown > docs/reference/rules.md`");
}

#[test]
fn a_rule_explains_itself() {
    let sandbox = Sandbox::with(&[]);
    assert!(sandbox.run("rules").stdout.contains(WEIGHT_RULE));
    let explanation = sandbox.run(&format!("explain {WEIGHT_RULE}")).stdout;
    assert!(explanation.contains("Bad:") && explanation.contains("Good:"), "{explanation}");

    let run = sandbox.run("explain set-weight-out-of-range");
    assert!(run.code == 2 && run.stderr.contains(&format!("did you mean `{WEIGHT_RULE}`?")), "{run:#?}");
}

#[test]
fn completions_know_the_flags() {
    assert!(Sandbox::with(&[]).run("completions bash").stdout.contains("--argo-version"));
}
