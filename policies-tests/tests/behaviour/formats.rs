//! The output formats of `check`.

use policies_tests::samples::{blue_green, rollout, service};
use policies_tests::{Sandbox, run};
use serde_json::json;

const FORMATS: [&str; 7] = ["text", "json", "sarif", "github", "gitlab", "azure", "junit"];

/// An error that involves two files, and a note.
fn sample() -> Sandbox {
    let lonely = blue_green("c").replace("web", "missing");
    Sandbox::with(&[("a b.yaml", &blue_green("a")), ("c.yaml", &lonely), ("web.yaml", &service("b"))])
}

#[test]
fn each_format_has_its_shape_and_the_same_exit_status() {
    let sandbox = sample();
    for format in FORMATS {
        let run = sandbox.run(&format!("check . --format {format}"));
        assert_eq!((run.code, run.stderr.as_str()), (1, ""), "{format}");
        if format == "sarif" {
            insta::assert_snapshot!(format, format!("{:#}", run.json()["runs"][0]["results"]));
        } else {
            insta::assert_snapshot!(format, run.stdout);
        }
    }
}

#[test]
fn sarif_describes_every_rule_that_it_reports() {
    let report = sample().run("check . --format sarif").json();
    assert_eq!(report["version"], json!("2.1.0"));
    let rules = report["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    for result in report["runs"][0]["results"].as_array().unwrap() {
        assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));
    }
}

#[test]
fn colour_is_only_for_terminals() {
    let sandbox = sample();
    assert!(!sandbox.run("check .").stdout.contains('\u{1b}'));
    assert!(
        run(sandbox.command("check .").env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"), "")
            .stdout
            .contains('\u{1b}')
    );
}

#[test]
fn a_name_cannot_inject_anything() {
    let name = r#""x\e[2J\x9b\n::error::a\n##vso[task.complete]<b>&%0A""#;
    let text = blue_green("a").replace("activeService: web", &format!("activeService: {name}"));
    let sandbox = Sandbox::with(&[("a.yaml", &text.replace("name: a\n", &format!("name: {name}\n")))]);
    for format in FORMATS {
        let output = sandbox.run(&format!("check . --format {format}")).stdout;
        assert!(output.contains("[2J"), "{output}");
        assert!(!output.contains(['\u{1b}', '\u{9b}']) && !output.contains("\n::error::a"), "{output}");
        assert!(!output.contains("##vso[task.complete"), "{output}");
    }
    assert!(!sandbox.run("check . --format junit").stdout.contains("<b>"));
    assert!(sandbox.run("check . --format github").stdout.contains("&%250A"));
}

#[test]
fn no_snippet_shows_a_secret() {
    let secret = r#"{"apiVersion": "v1", "kind": "Secret", "stringData": {"password": "hunter2"},
        "metadata": {"name": "db", "annotations": {"rollguard/ignore": "nonsense"}}}"#;
    let sandbox = Sandbox::with(&[("a.json", &secret.replace('\n', "")), ("b.yaml", &rollout("120"))]);
    sandbox.write("c.yaml", "kind: Secret\nstringData: {password: hunter2\n");
    for format in FORMATS {
        let run = sandbox.run(&format!("check . --format {format}"));
        assert!(run.stdout.contains("nonsense") && !format!("{run:?}").contains("hunter2"), "{run:#?}");
    }
}

#[test]
fn a_line_of_a_value_cannot_be_a_workflow_command() {
    let map = |last| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n  a: |\n    ::error::x\n    {last}\n"
        )
    };
    let output = Sandbox::with(&[("new.yaml", &map(1)), ("old.yaml", &map(2))])
        .run("diff new.yaml --live old.yaml")
        .stdout;
    assert!(output.contains("error::x") && !output.contains("::error"), "{output}");
}

#[test]
fn a_secret_with_the_wrong_api_version_is_still_secret() {
    let secret = |value| {
        format!("apiVersion: core/v1\nkind: Secret\nmetadata: {{name: a}}\nstringData: {{a: {value}}}\n")
    };
    let sandbox = Sandbox::with(&[("new.yaml", &secret("hunter2")), ("old.yaml", &secret("hunter3"))]);
    let run = sandbox.run("diff new.yaml --live old.yaml");
    assert!(run.code == 1 && !run.stdout.contains("hunter"), "{run:#?}");
}
