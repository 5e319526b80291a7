use super::*;

/// Written by release 0.1.0 for [`Story::canary`]. Never edit it: users have states like it.
const VERSION_1: &str = r#"{
    "version":1,"stage":"a0d20ac265ae3a1a","retries":0,"aborted":false,"ended":false,
    "best":2,"latest":1,"falls":1,"fewestOld":null,
    "progressAt":"2026-03-02T09:01:00Z","clockStart":"2026-03-02T09:06:00Z","waitingSince":null,"takenUpAt":null
}"#;

#[test]
fn a_version_1_state_keeps_its_best_and_its_clock() {
    let mut story = Story::canary(true);
    story.state = Some(VERSION_1.to_owned());
    let verdict = story.up(2).is(15, Phase::Progressing).is_stalled(30, 16).at(30);
    assert_eq!((verdict.best_pods, verdict.last_progress), (2, minute(1)));
}

#[test]
fn time_alone_changes_no_state() {
    let mut story = Story::canary(true);
    story.up(2).at(1);
    story.up(1).patch(json!({"spec": {"paused": true}})).at(2);
    story.patch(json!({"spec": {"paused": false}})).at(7);
    let before = story.state.clone().unwrap();
    story.at(500);
    assert!(before.len() < 1000);
    assert_eq!(story.state, Some(before));
}

#[test]
fn a_state_that_cannot_be_read_is_refused() {
    let workload = Story::canary(false).workload.to_string();
    let observation = Observation { time: minute(0), workload, related: Vec::new() };
    let refusal = |state| step(Some(state), &observation, &[]).unwrap_err().message;
    assert_eq!(
        refusal(r#"{"version":2}"#),
        "the saved state has format version 2, and this release reads version 1"
    );
    for state in ["", "[]", r#"{"version":1}"#] {
        assert!(refusal(state).starts_with("the saved state is not readable"));
    }
}

#[test]
fn a_version_1_state_is_read_whole() {
    let waiting = VERSION_1
        .replace(r#""retries":0"#, r#""retries":3"#)
        .replace(r#""fewestOld":null"#, r#""fewestOld":7"#)
        .replace(r#""waitingSince":null"#, r#""waitingSince":"2026-03-02T09:08:00.25Z""#)
        .replace(r#""takenUpAt":null"#, r#""takenUpAt":"2026-03-02T09:00:00Z""#);
    let mut story = Story::canary(true);
    story.state = Some(waiting.clone());
    story.up(1).patch(json!({"spec": {"paused": true}})).resumed = true;
    story.is(90, Phase::Waiting);
    let [before, after] =
        [&waiting, story.state.as_ref().unwrap()].map(|it| serde_json::from_str::<Value>(it).unwrap());
    for (key, value) in before.as_object().unwrap() {
        assert_eq!(&after[key], value, "{key}");
    }
}

#[test]
fn a_version_1_stall_keeps_its_id_and_is_aborted_on_time() {
    let mut story = Story::canary(true);
    story.state = Some(VERSION_1.to_owned());
    let verdict = story.up(1).at(16);
    assert_eq!((verdict.stall_id.as_deref(), verdict.abortable), (Some("772eff3b8ad79691"), true));
}

#[test]
fn a_version_1_state_of_a_deployment_keeps_its_stage() {
    let mut story = deployments::deployment(true);
    story.state = Some(VERSION_1.replace("a0d20ac265ae3a1a", "452400ce147a990a"));
    story.is_stalled(30, 11);
}
