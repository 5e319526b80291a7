//! A Rollout reads only its part of a large VirtualService or Ingress, and gets the answer for the whole.

use policies_tests::bundles::bundles_below;
use policies_tests::repository;
use rollguard::{Policy, Setting, validate};
use serde_json::{Value, json};

/// Puts other teams' routes around the object's own. Returns whether it has such a list.
fn crowd(object: &mut Value, before: usize, pointer: &str) -> bool {
    let Some(Value::Array(list)) = object.pointer_mut(pointer) else { return false };
    for number in 0..100 {
        let (name, prefix) = (format!("team-{number}"), format!("/team-{number}"));
        let to = |subset| json!({"destination": {"host": name, "subset": subset}, "weight": 50});
        let path = json!({"path": prefix, "pathType": "Prefix", "backend": {"service": {"name": name, "port": {"number": 80}}}});
        let item = match pointer {
            "/spec/http" => {
                json!({"name": name, "match": [{"uri": {"prefix": prefix}}], "route": [to("stable"), to("canary")]})
            }
            "/spec/rules" => json!({"host": format!("{name}.example.com"), "http": {"paths": [path]}}),
            _ => path,
        };
        list.insert(if number < before { 0 } else { list.len() }, item);
    }
    true
}

fn answers(policy: &Policy, subject: &Value, related: &[Value]) -> String {
    let (subject, related) = (subject.to_string(), Vec::from_iter(related.iter().map(Value::to_string)));
    let decision = policy.weights(&subject, &related, &[Setting::new("canary-weight", "30")]);
    let patches = decision.and_then(|decision| policy.patches(&subject, &related, &decision.split, &[]));
    let plan = policy.plan(&subject, &related, &[]);
    let findings = policy.check(&validate::Request { related, ..validate::Request::new(subject) });
    format!("{findings:?}\n{patches:?}\n{plan:?}")
}

#[test]
fn every_fixture_gives_the_same_answers_in_a_crowd() {
    let (policy, mut compared) = (Policy::new().unwrap(), 0);
    let folders = ["policies-tests/fixtures/rules", "policies-tests/cases"];
    for bundle in folders.into_iter().flat_map(|folder| bundles_below(&repository(folder))) {
        for (before, ingress_list) in
            [(0, "/spec/rules"), (50, "/spec/rules"), (50, "/spec/rules/0/http/paths")]
        {
            let (mut cut, mut whole) = (Vec::new(), Vec::new());
            for mut object in bundle.objects.iter().cloned() {
                let list = if object["kind"] == "Ingress" { ingress_list } else { "/spec/http" };
                let is_crowded = crowd(&mut object, before, list);
                cut.push(object.clone());
                // An object that holds this text is read whole.
                object
                    .as_object_mut()
                    .unwrap()
                    .extend(is_crowded.then(|| ("note".into(), "rollguard/gap".into())));
                whole.push(object);
            }
            for subject in (0..cut.len()).filter(|at| cut[*at]["kind"] == "Rollout" && cut != whole) {
                let ask = |all: &[Value]| {
                    answers(&policy, &all[subject], &[&all[..subject], &all[subject + 1..]].concat())
                };
                assert_eq!(ask(&cut), ask(&whole), "{} with {before} before", bundle.name);
                compared += 1;
            }
        }
    }
    assert!(compared > 300, "{compared}");
}
