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
