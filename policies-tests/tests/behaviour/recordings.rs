//! What the real API server and Argo Rollouts did, in `recordings/`.

use std::fs;

use policies_tests::{repository, rollguard, run};
use serde_json::{Value, json};

fn lines(name: &str) -> Vec<Value> {
    let text = fs::read_to_string(repository("policies-tests/recordings").join(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each line has a namespace of its own, so one run judges them all.
fn ask(args: &[&str], lines: &[Value], key: &str) -> Value {
    let items = Vec::from_iter(lines.iter().flat_map(|line| line[key].as_array().unwrap()));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
    run(rollguard(args).args(["-", "--format=json"]), &list.to_string()).json()
}

fn about<'a>(line: &'a Value, answers: &'a Value) -> impl Iterator<Item = &'a Value> {
    answers.as_array().unwrap().iter().filter(|answer| answer["object"]["namespace"] == line["name"])
}

#[test]
fn a_release_has_an_error_if_it_was_rejected_and_none_if_it_is_valid() {
    let lines = lines("verdicts.jsonl");
    let report = ask(&["check", "--require-references"], &lines, "manifests");
    for line in &lines {
        let errors =
            Vec::from_iter(about(line, &report["findings"]).filter(|found| found["severity"] == "error"));
        assert_eq!(
            errors.is_empty(),
            line["verdict"] == "accepted",
            "{}: {}: {errors:?}",
            line["mistake"],
            line["said"]
        );
    }
}

#[test]
fn plan_has_the_pods_of_each_pause_and_no_lower_a_peak() {
    let lines = lines("walk.jsonl");
    let report = ask(&["plan"], &lines, "manifests");
    for line in &lines {
        let plan = about(line, &report["plans"]).next().unwrap();
        assert!(plan["peakPods"].as_u64() >= line["peakPods"].as_u64(), "{}", line["name"]);
        for pause in line["pauses"].as_array().unwrap() {
            let is_it = |stage: &&Value| match pause["step"].as_u64() {
                Some(step) => {
                    stage["path"].as_str().unwrap().trim_end_matches("/pause").ends_with(&format!("/{step}"))
                }
                None => stage["openEnded"] == true,
            };
            let stage = plan["stages"].as_array().unwrap().iter().find(is_it).unwrap();
            let planned = (&stage["canary"]["pods"], &stage["stable"]["pods"]);
            assert_eq!(planned, (&pause["canaryPods"], &pause["stablePods"]), "{} {pause}", line["name"]);
        }
    }
}
