//! `rollguard upgrade` on files, and the versions that it shares with `check`.

use policies_tests::Sandbox;
use policies_tests::samples::{rollout, with_tcp_route};
use serde_json::json;

const CHARTS: &str = "--from chart-2.21.0 --to chart-2.34.3";

#[test]
fn only_what_the_upgrade_brings_is_a_finding() {
    let broken = rollout("120").replace("checkout", "cart");
    let sandbox = Sandbox::with(&[("checkout.yaml", &with_tcp_route()), ("cart.yaml", &broken)]);
    let run = sandbox.run(&format!("upgrade . {CHARTS} --format json"));
    let findings = run.findings();
    assert_eq!((run.code, findings.len()), (1, 1), "{run:#?}");
    let facts = ["rule", "since", "file"].map(|key| findings[0][key].clone());
    assert_eq!(facts, ["istio/unrelated-route", "1.4", "checkout.yaml"]);
    let effect = |number: usize| {
        let release = &run.json()["releases"][number];
        json!([release["object"]["name"], release["effect"], release["from"], release["remainingErrors"]])
    };
    assert_eq!(
        [0, 1].map(effect),
        [json!(["checkout", "rejected", "1.3.0", 0]), json!(["cart", "unchanged", "1.3.0", 1])]
    );

    let later = sandbox.run("upgrade . --from 1.4 --to v1.6.6");
    assert!(later.code == 0 && later.stdout.contains("finds errors in 2 with or without"), "{later:#?}");
}

#[test]
fn what_was_not_judged_is_never_called_unchanged() {
    let alone = with_tcp_route().split("---").next().unwrap().to_owned();
    let sandbox = Sandbox::with(&[("alone.yaml", &alone), ("plain.yaml", &rollout("20"))]);
    let run = sandbox.run(&format!("upgrade alone.yaml {CHARTS}"));
    assert!(run.stdout.contains("VirtualService `checkout` was not found"), "{run:#?}");
    assert!(run.stdout.ends_with("1 could not be fully checked. Skipped 3.\n"), "{run:#?}");

    let run = sandbox.run("upgrade plain.yaml --from 0.10 --to 1.12 --format json");
    let skipped = run.json()["skipped"].to_string();
    assert!(
        skipped.contains("0.10 is older than 1.0") && skipped.contains("1.12 is newer than"),
        "{skipped}"
    );
}

#[test]
fn a_templates_finding_counts_against_the_rollouts_that_use_it() {
    let user =
        rollout("20").replace("pause: {duration: 5m}", "analysis: {templates: [{templateName: smoke}]}");
    let template = "{apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, metadata: {name: smoke}, spec: {metrics: \
        [{name: up, successCondition: result == true, provider: {web: {url: 'http://web', method: POST}}}]}}";
    let sandbox = Sandbox::with(&[("app.yaml", &format!("{user}---\n{template}\n"))]);
    let run = sandbox.run("upgrade app.yaml --from 1.9 --to 1.1 --format json");
    let change = &run.json()["releases"][0]["changes"][0];
    assert_eq!([&change["rule"], &change["object"]["name"]], ["rollout/field-too-new", "smoke"], "{run:#?}");
}

#[test]
fn the_config_gives_the_current_version_and_switches_rules_off() {
    let sandbox =
        Sandbox::with(&[("app.yaml", &with_tcp_route()), ("rollguard.toml", "argo-version = '1.3'")]);
    assert_eq!(sandbox.run("upgrade app.yaml --to 1.6").code, 1);
    assert_eq!(sandbox.run("upgrade app.yaml --from 1.5 --to 1.6").code, 0);
    sandbox.write("rollguard.toml", "[severity]\n'istio/unrelated-route' = 'off'");
    assert_eq!(sandbox.run("upgrade app.yaml --from 1.3 --to 1.6").code, 0);
}

#[test]
fn a_version_that_is_no_release_is_refused_or_remarked_on() {
    let sandbox = Sandbox::with(&[("app.yaml", &rollout("20"))]);
    for (args, said) in [
        ("upgrade app.yaml --to 1.9", "give `--from VERSION`"),
        ("upgrade app.yaml --from 2.21.0 --to 1.9", "`--from`: Argo Rollouts has no release 2.21.0"),
        ("upgrade app.yaml --from 1.3 --to chart-2.99.0", "`2.99.0` is not among"),
        ("upgrade app.yaml --from none --to 1.9", "give a release"),
        ("check app.yaml --argo-version 2.37.3", "write `chart-2.37.3`, which installs 1.7.1"),
        ("plan app.yaml --argo-version 2.37.3", "write `chart-2.37.3`"),
    ] {
        let run = sandbox.run(args);
        assert!(run.code == 2 && run.stderr.contains(said), "{args}: {run:#?}");
    }
    for (version, said) in
        [("chart-2.37.3", "Argo Rollouts 1.7.1 (chart 2.37.3)"), ("1.37", "1.37 is newer than")]
    {
        let run = sandbox.run(&format!("check app.yaml --argo-version {version}"));
        assert!(run.code == 0 && run.stdout.contains(said), "{run:#?}");
    }
}
