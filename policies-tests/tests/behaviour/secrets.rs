//! A Secret's values are not printed, however its file was mistyped.

use std::fs;

use policies_tests::samples::rollout;
use policies_tests::{Sandbox, repository};

#[test]
fn by_no_command() {
    let example = |name| fs::read_to_string(repository("examples/traffic").join(name)).unwrap();
    let secret = |kind, field| {
        format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: db}}\n{field}: {{key: swordfish}}\n")
    };
    for (kind, field, separator) in [
        ("secret", "stringData", "---\n"),
        ("Secert", "data", "---\n"),
        ("Secrets", "stringData", "---\n"),
        ("Secret", "data", ""),
        ("secret", "stringData", ""),
    ] {
        let before = |rest: String| secret(kind, field) + separator + &rest;
        let sandbox = Sandbox::with(&[
            ("new.yaml", &before(example("web-v2.yaml"))),
            ("live.yaml", &example("web-v1.yaml")),
            ("fix.yaml", &before(rollout("20").replace("\nspec:", "\nSpec:"))),
        ]);
        for args in [
            "diff new.yaml --live live.yaml",
            "canary promote new.yaml --live live.yaml",
            "check fix.yaml --fix --diff",
        ] {
            let run = format!("{:?}", sandbox.run(args));
            assert!(!run.contains("swordfish"), "{kind}, {args}: {run}");
            assert!(
                !separator.is_empty() || run.contains(".yaml:2:1: this Secret runs into"),
                "{kind}, {args}: {run}"
            );
        }
    }
}
