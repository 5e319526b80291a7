use serde_json::json;

use super::*;

fn rollout(weights: impl IntoIterator<Item = u32>) -> Option<String> {
    let steps: Vec<_> = weights.into_iter().map(|weight| json!({"setWeight": weight})).collect();
    let rollout = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "checkout"},
        "spec": {
            "selector": {"matchLabels": {"app": "a"}}, "strategy": {"canary": {"steps": steps}},
            "template": {
                "metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "a", "image": "a"}]},
            },
        },
    });
    Some(rollout.to_string())
}

fn update(old_object: Option<String>, object: Option<String>, severity: &str) -> Verdict {
    let request = Request {
        operation: "UPDATE".to_owned(),
        subresource: String::new(),
        object,
        old_object,
        others: Vec::new(),
        scenes: Vec::new(),
        opinions: Vec::new(),
        settings: vec![Setting { name: "severity".to_owned(), value: severity.to_owned() }],
    };
    review(&request).unwrap()
}

#[test]
fn one_more_fault_is_denied_however_many_there_are() {
    for count in [0, 1, 99, 100, 101, 150, 5000] {
        let faulty = |count| rollout((1000..).take(count));
        assert!(!update(faulty(count), faulty(count + 1), "").allowed, "{count} to one more");
        assert!(update(faulty(count), faulty(count), "").allowed, "{count} to as many");
        assert!(update(faulty(count + 1), faulty(count), "").allowed, "one more to {count}");
    }
}

#[test]
fn the_new_fault_is_named_if_it_is_listed() {
    let denials = |new: Vec<u32>| update(rollout(1000..1150), rollout(new), "").denials;
    let in_front = denials([999].into_iter().chain(1000..1150).collect());
    assert!(in_front.len() == 1 && in_front[0].contains("999"), "{in_front:?}");
    let behind = denials((1000..1151).collect());
    assert!(behind.len() == 1 && behind[0].contains("adds 1 to"), "{behind:?}");
}

#[test]
fn the_last_severity_that_names_a_rule_counts() {
    let verdict = |severity| update(None, rollout([120]), severity);
    let mentions = |verdict: Verdict| verdict.warnings.concat().contains("set-weight-out-of-range");
    assert!(verdict("rollout/*=off").allowed && !mentions(verdict("rollout/*=off")));
    assert!(mentions(verdict("rollout/*=off,rollout/set-weight-out-of-range=warning")));
    assert!(!verdict("istio/*=off").allowed);
}

#[test]
fn a_level_for_its_exact_id_enables_an_opt_in_rule() {
    let mentions =
        |severity| update(None, rollout([20]), severity).warnings.concat().contains("no-deadline-abort");
    assert!(mentions("progress/no-deadline-abort=warning"));
    assert!(!["", "progress/*=warning", "progress/no-deadline-abort=off"].into_iter().any(mentions));
    assert!(!update(None, rollout([20]), "progress/no-deadline-abort=error").allowed);
}
