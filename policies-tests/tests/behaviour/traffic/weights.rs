//! The `weights` command. The engine's own tests are in the policy.

use policies_tests::Sandbox;
use serde_json::json;

use super::{command, rollout};

#[test]
fn an_abort_with_surplus_pods_in_words_and_as_commands() {
    let run = |flags| command(&format!("weights examples/traffic/abort.yaml {flags}"), &[]);
    insta::assert_snapshot!([run("").stdout, run("--patch").stdout].join("\n"));
}

#[test]
fn a_field_of_the_wrong_type_is_named_and_the_other_rollouts_are_answered() {
    let rollout = |name, replicas| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: Rollout\nmetadata: {{name: {name}}}\nspec:\n  replicas: {replicas}\n  strategy: {{canary: {{}}}}\n"
        )
    };
    let sandbox = Sandbox::with(&[("a.yaml", &rollout("bad", "ten")), ("b.yaml", &rollout("good", "10"))]);
    let run = sandbox.run("weights . --format json");
    assert_eq!((run.code, &run.json()["rollouts"][0]["object"]["name"]), (2, &json!("good")));
    assert!(
        run.stderr.contains("a.yaml:5:3") && run.stderr.contains("`replicas` must be a whole number"),
        "{run:?}"
    );
}

#[test]
fn what_cannot_be_done_is_an_error() {
    let routed = rollout(4, json!({"canary": {"trafficRouting": {"smi": {}}}}));
    for (args, input, cause) in [
        ("--set 101", routed.clone(), "from 0 to 100"),
        ("--set 10 --patch", routed, "TrafficSplit `web` was not found"),
        ("--set 10", rollout(4, json!({"canary": {}})), "no `trafficRouting`"),
        ("", rollout(4, json!({})), "`canary` or `blueGreen`"),
        ("", super::object("v1", "Service", "web", json!({})), "the input has no Rollout"),
    ] {
        let run = command(&format!("weights - {args}"), &[input]);
        assert!(run.code == 2 && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn blue_green_is_all_or_nothing() {
    for (active, canary, pods) in [("old", 0, 1), ("new", 100, 4)] {
        let mut subject = rollout(4, json!({"blueGreen": {"previewReplicaCount": 1}}));
        subject["status"] =
            json!({"stableRS": "old", "currentPodHash": "new", "blueGreen": {"activeSelector": active}});
        let answer = &command("weights - --format json", &[subject]).json()["rollouts"][0];
        assert_eq!((&answer["canary"], &answer["canaryReplicas"]), (&json!(canary), &json!(pods)));
    }
}
