//! `rollguard progress`, and the flags of `rollguard watch`.

use std::fs;

use policies_tests::{Run, Sandbox, repository, rollguard, run};
use serde_json::{Value, json};

const EXAMPLE: &str = "examples/progress/crash-loop.jsonl";

fn example() -> Vec<String> {
    fs::read_to_string(repository(EXAMPLE)).unwrap().lines().map(str::to_owned).collect()
}

fn replay(lines: &[String]) -> Run {
    run(&mut rollguard(["progress", "-", "--format=json"]), &lines.join("\n"))
}

fn line(time: &str, object: Value) -> String {
    json!({"time": time, "object": object}).to_string()
}

fn deployment(name: &str, new_available: u32) -> Value {
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name},
        "spec": {"replicas": 4, "selector": {"matchLabels": {"app": name}}},
        "status": {"replicas": 5, "updatedReplicas": 2, "availableReplicas": 3 + new_available},
    })
}

#[test]
fn the_order_of_lines_and_repeats_do_not_matter() {
    let expected = replay(&example()).json();
    assert_eq!(expected["rollouts"][0]["since"], "2026-03-02T09:13:00Z");
    for seed in 0..3 {
        let mut lines = [example(), example()].concat();
        fastrand::Rng::with_seed(seed).shuffle(&mut lines);
        assert_eq!(replay(&lines).json(), expected);
    }
}

#[test]
fn every_workload_is_judged_as_of_the_last_time_in_the_input() {
    let run = replay(&[
        line(
            "2026-03-02T10:00:00.25+01:00",
            json!({"items": [deployment("dead", 0), deployment("slow", 0)]}),
        ),
        line("2026-03-02T09:09:00Z", deployment("slow", 1)),
        line("2026-03-02T09:01:00Z", deployment("gone", 0)),
        json!({"time": "2026-03-02T09:02:00Z", "object": deployment("gone", 0), "deleted": true}).to_string(),
        line(
            "2026-03-02T09:15:00Z",
            json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "other"}}),
        ),
    ]);
    let brief = |release: &Value| json!([release["object"]["name"], release["verdict"], release["since"]]);
    let verdicts: Value = run.json()["rollouts"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(
        verdicts,
        json!([["dead", "stalled", "2026-03-02T09:10:00.25Z"], ["slow", "progressing", null]])
    );
    assert_eq!(run.code, 1);
}

#[test]
fn a_replica_set_counts_between_sightings_of_its_workload() {
    let replica_set = |available: u32| {
        let annotations = json!({"deployment.kubernetes.io/revision": "2"});
        json!({
            "apiVersion": "apps/v1", "kind": "ReplicaSet", "status": {"availableReplicas": available},
            "metadata": {"name": "web-1", "labels": {"app": "web"}, "annotations": annotations},
        })
    };
    let run = replay(&[
        line("2026-03-02T09:00:00Z", deployment("web", 0)),
        line("2026-03-02T09:00:00Z", replica_set(0)),
        line("2026-03-02T09:05:00Z", replica_set(1)),
        line("2026-03-02T09:30:00Z", replica_set(0)),
    ]);
    assert_eq!(run.json()["rollouts"][0]["since"], "2026-03-02T09:15:00Z");
}

#[test]
fn a_canary_is_judged_with_its_deployments_and_in_their_place() {
    let canary = json!({
        "apiVersion": "flagger.app/v1beta1", "kind": "Canary", "metadata": {"name": "web"},
        "spec": {"targetRef": {"kind": "Deployment", "name": "web"}}, "status": {"phase": "Progressing"},
    });
    let run = replay(&[
        line("2026-03-02T08:00:00Z", json!({"items": [deployment("web", 0), deployment("web-primary", 2)]})),
        line("2026-03-02T09:00:00Z", canary),
        line("2026-03-02T09:05:00Z", deployment("web", 1)),
        line("2026-03-02T09:30:00Z", deployment("web", 0)),
    ]);
    let brief = |release: &Value| json!([release["object"]["kind"], release["since"]]);
    let verdicts: Value = run.json()["rollouts"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(verdicts, json!([["Canary", "2026-03-02T09:15:00Z"]]));
}

#[test]
fn pods_are_counted_at_each_moment_without_a_replica_set() {
    let pod = |number: u32, ready: &str| {
        let owner = json!({"kind": "ReplicaSet", "name": "web-new"});
        let metadata = json!({"name": format!("web-{number}"), "labels": {"rollouts-pod-template-hash": "new"}, "ownerReferences": [owner]});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "status": {"conditions": [{"type": "Ready", "status": ready}]}})
    };
    let rollout = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "web"},
        "status": {"stableRS": "old", "currentPodHash": "new", "replicas": 20, "updatedReplicas": 10},
    });
    let mut lines =
        vec![line("2026-03-02T09:00:00Z", rollout), line("2026-03-02T09:30:00Z", pod(1, "False"))];
    lines.extend((1..=7).map(|number| line(&format!("2026-03-02T09:0{number}:00Z"), pod(number, "True"))));
    let release = replay(&lines).json()["rollouts"][0].take();
    assert_eq!(
        json!([release["availablePods"], release["bestPods"], release["since"]]),
        json!([6, 7, "2026-03-02T09:17:00Z"])
    );
}

#[test]
fn only_a_stall_fails_a_replay() {
    let aborted = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "web"}, "status": {"abort": true},
    });
    let run = replay(&[line("2026-03-02T09:00:00Z", aborted)]);
    assert_eq!((run.code, &run.json()["rollouts"][0]["verdict"]), (0, &json!("aborted")));
}

#[test]
fn a_bad_line_is_named() {
    let sound = line("2026-03-02T09:00:00Z", deployment("web", 0));
    for (bad, cause) in [
        (r#"{"time": "#.to_owned(), "column 9: EOF while parsing"),
        (r#"{"time": "2026-03-02T09:00:00Z"}"#.to_owned(), "missing field `object`"),
        ("# a comment".to_owned(), "each line must be one JSON object"),
        (
            sound.replace(r#""spec":{"#, r#""spec":{"minReadySeconds":"5","#),
            "`minReadySeconds` must be a whole",
        ),
        ("7".to_owned(), "expected a line like"),
        (line("09:00", deployment("web", 0)), "`09:00` is not a time"),
        (line("2026-03-02T09:00:00Z", json!(null)), "expected a Kubernetes object"),
        (line("2026-03-02T09:00:00Z", deployment("", 0)), "the object has no `metadata.name`"),
    ] {
        let run = Sandbox::with(&[("logs/a.jsonl", &format!("{sound}\r\n\n{bad}\n"))]).run("progress logs");
        assert_eq!((run.code, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains("a.jsonl:3: ") && run.stderr.contains(cause), "{run:?}");
    }
    assert!(replay(&[]).stderr.contains("the recording holds no Rollout or Deployment"));
}

#[test]
fn names_stay_text_and_any_span_of_time_can_be_drawn() {
    let lines = ["0001-01-01T00:00:00Z", "9999-01-01T00:00:00Z"]
        .map(|time| line(time, deployment("a\u{1b}[2J\nb", 1)));
    let run = run(&mut rollguard(["progress", "-"]), &lines.join("\n"));
    assert!(
        run.stdout.starts_with(r"Deployment a\u{1b}[2J\nb is stalled") && run.stdout.contains('█'),
        "{run:?}"
    );
}

#[test]
fn watch_refuses_flags_that_make_no_sense_before_it_connects() {
    for (flags, message) in [
        ("web -A", "cannot be used with"),
        ("--abort --read-only", "cannot be used with"),
        ("pod/web", "give NAME, rollout/NAME or deployment/NAME"),
        ("--image web:2", "<NAME>"),
        ("web --image=", "give one value"),
        ("web --revision=", "give one value"),
        ("web --timeout 0", "give a length of time"),
    ] {
        let sandbox = Sandbox::with(&[]);
        let run = run(
            sandbox.command(&format!("watch {flags}")).env("KUBECONFIG", sandbox.path().join("none")),
            "",
        );
        assert!(run.code == 2 && run.stderr.contains(message), "{run:?}");
    }
}
