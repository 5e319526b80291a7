//! `check --fix`.

use std::fs;

use policies_tests::samples::rollout;
use policies_tests::{Sandbox, files_below, repository};

/// Two faults, of which the second shows only once the first is repaired.
fn misspelt() -> String {
    rollout("\"20\" # a fifth").replace("setWeight", "setWieght")
}

#[test]
fn repairs_keep_the_rest_of_the_file() {
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let sandbox = Sandbox::with(&[("a.yaml", &as_saved(&misspelt()))]);
    let permissions = || fs::metadata(sandbox.path().join("a.yaml")).unwrap().permissions();
    let before = permissions();

    let run = sandbox.run("check . --fix");
    assert_eq!((run.code, sandbox.read("a.yaml")), (0, as_saved(&rollout("20 # a fifth"))), "{run:#?}");
    assert_eq!(permissions(), before);
    assert_eq!(files_below(sandbox.path()).len(), 1);
}

#[test]
fn a_preview_writes_nothing() {
    let sandbox = Sandbox::with(&[("a.yaml", &misspelt())]);
    let run = sandbox.run("check . --fix --diff");
    assert!(run.stdout.starts_with("--- a/a.yaml\n+++ b/a.yaml\n@@"), "{run:#?}");
    assert!(run.stdout.contains("\n+        - setWeight: 20 # a fifth\n"), "{run:#?}");
    assert_eq!((run.code, sandbox.read("a.yaml")), (1, misspelt()));
}

#[test]
fn every_repair_in_the_fixtures_is_made_and_a_second_run_changes_nothing() {
    let mut repaired = 0;
    for snapshot in files_below(&repository("policies-tests/fixtures/rules")) {
        if snapshot.extension().unwrap() != "snap"
            || !fs::read_to_string(&snapshot).unwrap().contains("(fixable)")
        {
            continue;
        }
        let original = fs::read_to_string(snapshot.with_extension("yaml")).unwrap();
        let flags = original.lines().next().unwrap().strip_prefix("# args:").unwrap_or_default();
        let sandbox = Sandbox::with(&[("a.yaml", &original)]);
        sandbox.run(&format!("check a.yaml --fix {flags}"));
        let left = sandbox.run(&format!("check a.yaml --format json {flags}")).findings();
        let left: Vec<_> = left.iter().filter(|finding| finding["fixable"] == true).collect();
        assert!(left.is_empty(), "{}: {left:#?}", snapshot.display());

        let once = sandbox.read("a.yaml");
        sandbox.run(&format!("check a.yaml --fix {flags}"));
        assert_eq!(sandbox.read("a.yaml"), once, "{}", snapshot.display());
        repaired += usize::from(once != original);
    }
    assert!(repaired > 0);
}

#[test]
fn a_file_that_cannot_be_written_stops_no_other_and_no_report() {
    let sandbox = Sandbox::with(&[("a.yaml", &misspelt()), ("b.yaml", &misspelt())]);
    let locked = sandbox.path().join("a.yaml");
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(locked, permissions).unwrap();
    let run = sandbox.run("check . --fix --format json");
    assert!(
        run.code == 2 && run.stderr.contains("cannot repair a.yaml") && run.json().is_object(),
        "{run:#?}"
    );
    assert!(sandbox.read("a.yaml") == misspelt() && sandbox.read("b.yaml") != misspelt());
}

#[test]
fn a_preview_does_not_show_a_line_that_holds_a_secret() {
    let list = r#"{"apiVersion": "v1", "kind": "List", "items": [
        {"apiVersion": "v1", "kind": "Secret", "stringData": {"password": "hunter2"}},
        {"apiVersion": "apps/v1", "kind": "Rollout", "metadata": {"name": "a"}}]}"#;
    let run = Sandbox::with(&[("a.json", &list.replace('\n', ""))]).run("check . --fix --diff");
    assert!(run.stdout.contains("beside a Secret") && !run.stdout.contains("hunter2"), "{run:#?}");
}

#[test]
fn a_repair_that_was_not_saved_is_still_a_finding() {
    let sandbox = Sandbox::with(&[("a.yaml", &misspelt())]);
    let mut permissions = sandbox.path().join("a.yaml").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path().join("a.yaml"), permissions).unwrap();
    let run = sandbox.run("check . --fix");
    assert!(run.stdout.contains("setWieght") && run.stderr.contains("repaired 0 findings"), "{run:#?}");
}

#[test]
fn a_hard_link_stays_one() {
    let sandbox = Sandbox::with(&[("a.yaml", &misspelt())]);
    fs::hard_link(sandbox.path().join("a.yaml"), sandbox.path().join("other")).unwrap();
    sandbox.run("check a.yaml --fix");
    assert_eq!(sandbox.read("other"), rollout("20 # a fifth"));
}

#[test]
fn an_unsafe_repair_is_not_offered_again_and_stops_no_other() {
    let shared = rollout("&weight \"20\"\n        - setWeight: *weight");
    let other = |text: String| text.replace("checkout", "cart");
    let sandbox = Sandbox::with(&[("a.yaml", &format!("{shared}---\n{}", other(misspelt())))]);
    let run = sandbox.run("check . --fix");
    assert!(run.code == 1 && !run.stdout.contains("can repair"), "{run:#?}");
    assert_eq!(sandbox.read("a.yaml"), format!("{shared}---\n{}", other(rollout("20 # a fifth"))));
}

#[test]
fn a_diff_keeps_the_line_endings_of_its_file() {
    let run = Sandbox::with(&[("a.yaml", &misspelt().replace('\n', "\r\n"))]).run("check . --fix --diff");
    assert!(run.stdout.contains("\r\n+        - setWeight: 20 # a fifth\r\n"), "{run:#?}");
}
