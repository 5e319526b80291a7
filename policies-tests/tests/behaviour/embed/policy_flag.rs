//! Users' own policies, through the binary.

use std::{env, fs};

use policies_tests::{Run, Sandbox, repository, run};

use super::guests;

const SERVICE: &str = "{apiVersion: v1, kind: Service, metadata: {name: web}}";

/// Runs the binary with its cache in the sandbox.
fn run_in(sandbox: &Sandbox, args: &str) -> Run {
    run(sandbox.command(args).env("XDG_CACHE_HOME", sandbox.path().join("cache")), "")
}

#[test]
fn a_policy_that_fails_is_named() {
    let sound = guests::binary("endless-loop");
    for (wasm, cause) in [
        (guests::binary("memory-bomb"), "MiB of memory"),
        (guests::binary("deep-recursion"), "call stack exhausted"),
        (guests::binary("huge-answer"), "too much data"),
        (guests::binary("open-file"), "unknown handle"),
        (guests::assemble("(component)"), "does not implement the world `validator`"),
        (sound[..sound.len() - 1].to_vec(), "not a valid component"),
    ] {
        let sandbox = Sandbox::with(&[("app.yaml", SERVICE)]);
        sandbox.write("theirs.wasm", wasm);
        let run = run_in(&sandbox, "check app.yaml --policy theirs.wasm");
        assert_eq!(run.code, 2, "{run:?}");
        assert!(run.stderr.contains("policy theirs.wasm") && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
#[ignore = "needs examples/policy built; run scripts/test-sdks"]
fn the_example_policy_reports_beside_the_built_in_one() {
    let release = fs::read_to_string(repository("sdk/testdata/release.json")).unwrap();
    let sandbox = Sandbox::with(&[
        (
            "faulty.json",
            &release.replace(r#""canaryService": "checkout-canary""#, r#""canaryService": "other""#),
        ),
        ("gentle.json", &release.replace(r#""setWeight": 20"#, r#""setWeight": 10"#)),
        ("rollguard.toml", "policies = ['house-rules.wasm']"),
    ]);
    sandbox.write("house-rules.wasm", fs::read(env::var("ROLLGUARD_EXAMPLE_POLICY").unwrap()).unwrap());
    let reports = |file: &str, rule: &str| {
        let findings = run_in(&sandbox, &format!("check {file} --format json")).findings();
        findings.into_iter().find(|finding| finding["rule"] == rule)
    };

    let finding = reports("faulty.json", "house/first-step-too-large").unwrap();
    assert_eq!(finding["path"], "/spec/strategy/canary/steps/0/setWeight");
    assert!(reports("faulty.json", "gateway/backend-not-in-route").is_some());
    assert_eq!(reports("gentle.json", "house/first-step-too-large"), None);
}
