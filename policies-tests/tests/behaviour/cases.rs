//! The cases with known answers in `cases/`.

use std::fs;
use std::path::Path;

use policies_tests::{Run, entries_of, repository, rollguard, run};
use serde_json::Value;

/// Judges every case of an area, and then fails with all that missed.
fn each_case(area: &str, judge: impl Fn(&Path, &Value) -> Result<(), String>) {
    let cases = entries_of(&repository("policies-tests/cases").join(area));
    assert!(!cases.is_empty());
    let miss = |case: &std::path::PathBuf| {
        let expected = serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
        judge(case, &expected).err().map(|why| format!("{}: {why}", case.file_name().unwrap().display()))
    };
    let misses: Vec<_> = cases.iter().filter_map(miss).collect();
    assert!(misses.is_empty(), "{} of {} missed:\n{}", misses.len(), cases.len(), misses.join("\n"));
}

fn in_case(case: &Path, args: &[&str]) -> Result<Run, String> {
    let run = run(rollguard(args).args(["--format", "json"]).current_dir(case), "");
    if run.code == 2 { Err(run.stderr) } else { Ok(run) }
}

fn require(holds: bool, seen: impl std::fmt::Debug) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{seen:?}")) }
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

#[test]
fn check() {
    faulty_and_fixed("check");
}

#[test]
fn hazards() {
    faulty_and_fixed("hazards");
}

fn faulty_and_fixed(area: &str) {
    each_case(area, |case, expected| {
        let enable = expected["enable"].as_str().map(|group| format!("--enable={group}"));
        let check = |file: &str| {
            let args: Vec<_> = ["check", file].into_iter().chain(enable.as_deref()).collect();
            in_case(case, &args)
        };
        let false_alarms = check("fixed.yaml")?.problems();
        require(false_alarms.is_empty(), false_alarms)?;

        let problems = check("faulty.yaml")?.problems();
        let is_expected = |finding: &Value| {
            let name =
                format!("{}/{}", finding["object"]["kind"], finding["object"]["name"]).replace('"', "");
            strings(&expected["objects"]).any(|object| object == name)
                && finding["severity"] == expected["severity"]
                && finding["line"].is_u64()
        };
        require(problems.iter().any(is_expected), &problems)
    });
}

#[test]
fn update() {
    each_case("update", |case, expected| {
        let mut refusals = in_case(case, &["check", "desired.yaml", "--live", "live.yaml"])?.problems();
        refusals.retain(|found| {
            found["severity"] == "error" && found["rule"].as_str().unwrap().starts_with("update/")
        });
        require(expected["accepted"] == refusals.is_empty(), refusals)
    });
}

#[test]
fn drift() {
    each_case("drift", |case, expected| {
        let manager = expected["manager"].as_str().unwrap();
        let run =
            in_case(case, &["diff", "desired.yaml", "--live", "live.yaml", "--field-manager", manager])?;
        let result = &run.json()["objects"][0];
        let (status, code) = if expected["changed"] == true { ("changed", 1) } else { ("in-sync", 0) };
        require(result["status"] == status && run.code == code, result)?;

        let within = |inner: &str, outer: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
        let really_changes = |change: &Value| {
            let path = change["path"].as_str().unwrap();
            strings(&expected["paths"]).any(|changed| within(path, changed) || within(changed, path))
        };
        require(result["changes"].as_array().unwrap().iter().all(really_changes), result)
    });
}

#[test]
fn weights() {
    each_case("weights", |case, expected| {
        let split = &in_case(case, &["weights", "state.json"])?.json()["rollouts"][0];
        let additional = split["additional"].as_array().unwrap().iter().map(|extra| &extra["weight"]);
        let total: Option<u64> =
            additional.chain([&split["canary"], &split["stable"]]).map(Value::as_u64).sum();
        require(total.is_some() && total == split["max"].as_u64(), split)?;
        require(expected.get("canary").is_none_or(|canary| *canary == split["canary"]), split)
    });
}

#[test]
fn progress() {
    each_case("progress", |case, expected| {
        let run = in_case(case, &["progress", "history.jsonl"])?;
        let result = &run.json()["rollouts"][0];
        let mut fields = expected.as_object().unwrap().iter().filter(|(key, _)| *key != "why");
        require(fields.all(|(key, value)| result[key] == *value), result)?;
        require((run.code == 1) == (result["verdict"] == "stalled"), run.code)
    });
}
