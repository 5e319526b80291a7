//! `rollguard.toml`, the flags that override it, and the ignore annotation.

use policies_tests::samples::{WEIGHT_RULE, blue_green, rollout};
use policies_tests::{Run, Sandbox, run};

fn check(config: &str, flags: &str) -> Run {
    let faulty = rollout("120");
    let files = [("rollguard.toml", config), ("apps/a.yaml", &faulty), ("legacy/old/b.yaml", &faulty)];
    Sandbox::with(&files).run(&format!("check . --format json {flags}"))
}

fn severities(run: &Run) -> Vec<String> {
    run.findings().iter().map(|finding| finding["severity"].as_str().unwrap().to_owned()).collect()
}

/// Users have stored this, so every later release must read it as it stands.
const VERSION_1: &str = r#"
version = 1
argo-version = "1.8"
fail-on = "warning"
require-references = true
policies = []

[severity]
"rollout/*" = "off"
"rollout/set-weight-out-of-range" = "warning"

[[ignore]]
rules = ["rollout/*", "reference/not-found"]
paths = ["legacy"]
reason = "to be deleted"
"#;

#[test]
fn every_key_of_version_1_has_its_effect() {
    for text in [VERSION_1.to_owned(), format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))] {
        let run = check(&text, "");
        assert_eq!((run.code, severities(&run)), (1, vec!["warning".to_owned()]));
    }
    assert_eq!(check(VERSION_1, "--fail-on error").code, 0);
    assert_eq!(check("[severity]\n\"rollout/*\" = \"off\"", "").findings().len(), 0);
    assert_eq!(check("[[ignore]]\npaths = [\"**/a.yaml\"]", "").findings()[0]["file"], "legacy/old/b.yaml");
}

#[test]
fn the_config_is_found_from_a_subfolder() {
    let sandbox = Sandbox::with(&[("rollguard.toml", VERSION_1), ("legacy/b.yaml", &rollout("120"))]);
    assert_eq!(run(sandbox.command("check .").current_dir(sandbox.path().join("legacy")), "").code, 0);
}

#[test]
fn a_mistake_in_the_config_is_named_with_its_line() {
    for (config, expected) in [
        (
            "[severity]\n\"rollout/set-wieght-out-of-range\" = \"off\"",
            format!(
                "rollguard.toml:2:1: there is no rule `rollout/set-wieght-out-of-range`; did you mean `{WEIGHT_RULE}`?"
            ),
        ),
        ("[[ignore]]\nrules = [\"rolout/*\"]", "did you mean `rollout/*`?".to_owned()),
        ("[[ignore]]\nreason = \"all\"", "would ignore everything".to_owned()),
        ("\nfail_on = \"note\"", "rollguard.toml:2:1: unknown field `fail_on`".to_owned()),
        ("version = 2", "reads only version 1".to_owned()),
        ("argo-version = \"latest\"", "`latest` is not an Argo Rollouts version".to_owned()),
    ] {
        let run = check(config, "");
        assert!(run.code == 2 && run.stderr.contains(&expected), "{run:#?}");
    }
}

#[test]
fn a_missing_object_is_an_error_only_on_request() {
    let sandbox = Sandbox::with(&[("a.yaml", &blue_green("a"))]);
    assert_eq!(sandbox.run("check . --fail-on warning").code, 0);
    assert_eq!(sandbox.run("check . --require-references").code, 1);
}

#[test]
fn an_annotation_with_a_reason_ignores_one_rule_on_one_object() {
    let annotated = |value: &str| {
        let annotation = format!("metadata:\n  annotations: {{rollguard/ignore: '{value}'}}\n");
        let text =
            format!("{}---\n{}", rollout("120").replacen("metadata:\n", &annotation, 1), rollout("130"));
        let findings = Sandbox::with(&[("a.yaml", &text)]).run("check . --format json").findings();
        findings.iter().filter(|finding| finding["rule"] == WEIGHT_RULE).count()
    };
    assert_eq!(annotated(&format!("{WEIGHT_RULE}: our fork allows it")), 1);
    assert_eq!(annotated(WEIGHT_RULE), 2);
}

#[test]
fn explain_lists_a_family() {
    for family in ["istio", "istio/*"] {
        let run = Sandbox::with(&[]).run(&format!("explain {family}"));
        assert!(run.stdout.contains("istio/unrelated-route"), "{run:#?}");
        assert!(run.stdout.lines().all(|line| line.starts_with("istio/")), "{run:#?}");
    }
}
