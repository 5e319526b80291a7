//! Input that is too large, and output that nobody reads.

use std::process::Stdio;

use policies_tests::Sandbox;
use policies_tests::samples::{WEIGHT_RULE, rollout};

const HEAD: &str = "apiVersion: v1\nkind: Thing\n";

#[track_caller]
fn assert_refused(content: &str, cause: &str) {
    let run = Sandbox::with(&[("big.yaml", content)]).run("check big.yaml");
    assert!(run.code == 2 && run.stderr.contains("big.yaml") && run.stderr.contains(cause), "{run:#?}");
}

#[test]
fn aliases_cannot_multiply_without_end() {
    let level = |n: usize| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(9));
    assert_refused(&format!("{HEAD}l0: &l0 lol\n{}", (1..30).map(level).collect::<String>()), "aliases");
}

#[test]
fn nesting_is_bounded() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert_refused(&format!("{HEAD}a: {}\n", nested(100_000)), "nested more than");
    assert_refused(&format!("{HEAD}a:\n{}1\n", "- ".repeat(100_000)), "nested more than");
    assert_refused(
        &format!(r#"{{"apiVersion": "v1", "kind": "Thing", "a": {}}}"#, nested(100_000)),
        "nested more than",
    );
    assert_refused(
        &format!("{HEAD}a: &a {}\nb: {}\n", nested(6000), nested(6000).replace("[]", "*a")),
        "nested more than",
    );
}

#[test]
fn check_reads_the_deepest_object_that_a_cluster_accepts() {
    let deep = format!("status: {}1{}\n", "{a: ".repeat(9_999), "}".repeat(9_999));
    let sandbox = Sandbox::with(&[("a.yaml", &(rollout("120") + &deep))]);
    assert_eq!(sandbox.run("check a.yaml --format json").problems()[0]["rule"], WEIGHT_RULE);
    let rules = sandbox.run("check a.yaml --live a.yaml --format json").findings();
    assert!(rules.iter().any(|finding| finding["rule"] == "update/unchecked"), "{rules:#?}");
    let run = sandbox.run("diff a.yaml --live a.yaml");
    assert!(
        run.code == 2 && run.stderr.contains("a.yaml:2") && run.stderr.contains("nested more"),
        "{run:#?}"
    );
}

#[test]
fn findings_past_a_hundred_are_counted_and_still_fail_the_check() {
    // A variable is only a note, and a quoted number is an error.
    let steps = "        - setWeight: ${WEIGHT}\n".repeat(150) + "        - setWeight: '1'\n";
    let run = Sandbox::with(&[("a.yaml", &(rollout("10") + &steps))]).run("check a.yaml --format json");
    let problems = run.problems();
    assert_eq!((run.code, run.findings().len(), problems.len()), (1, 101, 1), "{problems:#?}");
    assert!(problems[0]["message"].as_str().unwrap().contains("found 51 more"));
}

#[test]
fn a_place_on_a_very_long_line_counts_characters() {
    let head = format!(r#"{{"apiVersion": "v1", "a": "{}", "#, "é".repeat(5000));
    let text = format!(r#"{head}"kind": "Rollout"}}"#).replace("v1", "argoproj.io/v1alpha1");
    let run = Sandbox::with(&[("a.json", &text)]).run("check a.json");
    let column = text[..text.find("\"kind").unwrap()].chars().count() + 1;
    assert!(run.stdout.contains(&format!("a.json:1:{column}")), "{run:#?}");
}

#[test]
fn an_object_is_bounded_above_what_a_cluster_accepts() {
    let sized = |mebibytes: usize| {
        format!(r#"{{"apiVersion": "v1", "kind": "Thing", "a": "{}"}}"#, "x".repeat(mebibytes << 20))
    };
    assert_eq!(Sandbox::with(&[("a.json", &sized(4))]).run("check a.json").code, 0);
    assert_refused(&sized(8), "larger than the limit of 8 MiB");
}

#[test]
fn a_huge_file_is_refused_unread() {
    let sandbox = Sandbox::with(&[]);
    std::fs::File::create(sandbox.path().join("big.yaml")).unwrap().set_len(1 << 32).unwrap();
    assert!(sandbox.run("check big.yaml").stderr.contains("larger than the limit of 256 MiB"));
}

#[test]
fn a_closed_pipe_keeps_the_exit_status_and_says_nothing() {
    let sandbox = Sandbox::with(&[("a.yaml", &rollout("120"))]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("check a.yaml").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_cap_on_address_space_is_no_obstacle() {
    let sandbox = Sandbox::with(&[("a.yaml", &rollout("120"))]);
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", r#"ulimit -v 1048576 && exec "$0" check a.yaml"#]).arg(policies_tests::binary());
    let run = policies_tests::run(capped.current_dir(sandbox.path()), "");
    assert_eq!(run.code, 1, "{run:#?}");
}
