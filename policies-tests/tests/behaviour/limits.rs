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
    // A variable is only skipped, and a quoted number is an error.
    let steps = "        - setWeight: ${WEIGHT}\n".repeat(150) + "        - setWeight: '1'\n";
    let run = Sandbox::with(&[("a.yaml", &(rollout("10") + &steps))]).run("check a.yaml --format json");
    let problems = run.problems();
    assert_eq!((run.code, problems.len()), (1, 1), "{problems:#?}");
    assert!(problems[0]["message"].as_str().unwrap().contains("has 51 more findings"));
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
fn documents_are_bounded_and_their_errors_counted() {
    assert_refused(&"---\n".repeat(1_000_000), "more than 1000000 documents");
    assert_refused(&"{}".repeat(1_000_001), "more than 1000000 documents");
    assert_refused(&"a\n---\n".repeat(150), "50 more documents cannot be read");
}

#[cfg(target_os = "linux")]
mod under_a_cap {
    use policies_tests::Run;

    use super::*;

    fn check(sandbox: &Sandbox, mebibytes: usize) -> Run {
        let mut capped = std::process::Command::new("sh");
        let script = format!(r#"ulimit -v {} && exec "$0" check a.yaml"#, mebibytes << 10);
        capped.args(["-c", &script]).arg(policies_tests::binary()).env("RAYON_NUM_THREADS", "64");
        policies_tests::run(capped.current_dir(sandbox.path()), "")
    }

    #[test]
    fn a_machine_with_many_cores_still_checks() {
        let run = check(&Sandbox::with(&[("a.yaml", &rollout("120"))]), 1024);
        assert_eq!(run.code, 1, "{run:#?}");
    }

    #[test]
    fn aliases_are_bounded_over_a_whole_file() {
        let document = format!("{HEAD}a: &a {}\nb: [{}]\n---\n", "x".repeat(3000), "*a,".repeat(300));
        let run = check(&Sandbox::with(&[("a.yaml", &document.repeat(1200))]), 1024);
        assert!(run.code == 2 && run.stderr.contains("a.yaml: as JSON, with its aliases"), "{run:#?}");
    }

    #[test]
    fn too_little_memory_is_an_error_and_no_abort() {
        let sandbox = Sandbox::with(&[]);
        std::fs::File::create(sandbox.path().join("a.yaml")).unwrap().set_len(250 << 20).unwrap();
        let run = check(&sandbox, 256);
        assert!(run.code == 2 && run.stderr.contains("out of memory"), "{run:#?}");
    }
}
