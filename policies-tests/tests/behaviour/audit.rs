//! `check` with no PATH, on saved state. `tests/cluster/audit` has what needs an API server.

use policies_tests::Sandbox;
use policies_tests::samples::{argo_controller, argo_plugins, blue_green, in_namespace, rollout};

#[test]
fn the_saved_releases_are_the_subjects() {
    let saved =
        [in_namespace("shop", &rollout("120")), in_namespace("blog", &blue_green("web"))].join("---\n");
    let sandbox = Sandbox::with(&[("live.yaml", &saved)]);
    assert_eq!(sandbox.run("check --live live.yaml").code, 1);
    // What was not saved may exist all the same.
    let run = sandbox.run("check --live live.yaml -n blog --format json");
    assert_eq!((run.code, &run.findings()[0]["severity"]), (0, &"note".into()), "{run:#?}");

    for (args, said) in [
        ("check --live live.yaml -n typo", "namespace `typo` has no Rollout or Canary"),
        ("check --live live.yaml --fix", "give a PATH"),
        ("check --live live.yaml live.yaml -A", "cannot be used with"),
        ("check", "<PATH>"),
    ] {
        let run = sandbox.run(args);
        assert!(run.code == 2 && run.stderr.contains(said), "{args}: {run:#?}");
    }
}

#[test]
fn a_plugin_that_the_input_registers_counts() {
    let user = rollout("20").replace("pause: {duration: 5m}", "plugin: {name: example/gate}");
    let mut controller = argo_controller("v1.8.3");
    controller["metadata"]["name"] = "argo-rollouts".into();
    let saved = format!("---\n{controller}\n---\n{}\n", argo_plugins(""));
    let registered = argo_plugins("- name: example/gate\n  location: file:///gate").to_string();
    let sandbox = Sandbox::with(&[("app.yaml", &user), ("live.yaml", &saved), ("config.json", &registered)]);
    let run = sandbox.run("check app.yaml --live live.yaml");
    assert!(run.code == 1 && run.stdout.contains("has no plugin `example/gate`"), "{run:#?}");
    let run = sandbox.run("check app.yaml config.json --live live.yaml");
    assert!(run.code == 0 && run.stdout.contains("Plugins: example/gate."), "{run:#?}");
}
