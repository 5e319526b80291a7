//! No value, at any field of any fixture, makes the component trap.

use std::collections::HashSet;
use std::mem::discriminant;

use policies_tests::bundles::{Bundle, bundles_below, odd_values, pointers};
use policies_tests::repository;
use rollguard::progress::Observation;
use rollguard::{Error, Policy, Setting, drift, validate};
use serde_json::Value;

const SEED: u64 = 0x726f_6c6c;

#[test]
fn in_the_fixtures() {
    alter_every_field("policies-tests/fixtures/rules");
}

#[test]
fn in_the_cases() {
    alter_every_field("policies-tests/cases");
}

fn alter_every_field(folder: &str) {
    let policy = Policy::new().unwrap();
    let (mut random, odd) = (fastrand::Rng::with_seed(SEED), odd_values());
    // The same value at the same field of the same kind needs trying only once.
    let mut tried = HashSet::new();
    for bundle in bundles_below(&repository(folder)) {
        let mut texts: Vec<_> = bundle.objects.iter().map(Value::to_string).collect();
        for (number, object) in bundle.objects.iter().enumerate() {
            for pointer in pointers(object) {
                let field = object.pointer(&pointer).unwrap();
                let scalar = (!field.is_object() && !field.is_array()).then(|| field.to_string());
                if !tried.insert((
                    object["kind"].to_string(),
                    number < bundle.manifests,
                    pointer.clone(),
                    scalar,
                )) {
                    continue;
                }
                let wrong: Vec<_> =
                    odd.iter().filter(|value| discriminant(*value) != discriminant(field)).collect();
                let value = *random.choice(&wrong).unwrap();
                let mut altered = object.clone();
                *altered.pointer_mut(&pointer).unwrap() = value.clone();
                texts[number] = altered.to_string();
                for failure in call_everything(&policy, &bundle, &texts, number) {
                    assert!(
                        matches!(failure, Error::InvalidInput(_)),
                        "{}: object {number} with {pointer} = {value}: {failure}",
                        bundle.name
                    );
                }
            }
            texts[number] = object.to_string();
        }
    }
    assert!(tried.len() > 1000);
}

/// Makes each call that could read the altered object.
fn call_everything(policy: &Policy, bundle: &Bundle, texts: &[String], altered: usize) -> Vec<Error> {
    let (manifests, live) = texts.split_at(bundle.manifests);
    let kind = |number: usize| bundle.objects[number]["kind"].as_str().unwrap_or_default();
    let is_release = |number: &usize| ["Rollout", "Canary"].contains(&kind(*number));
    let same_as = |a: usize, b: usize| {
        kind(a) == kind(b) && bundle.objects[a]["metadata"]["name"] == bundle.objects[b]["metadata"]["name"]
    };
    let own = (0..manifests.len())
        .find(|number| *number == altered || altered >= manifests.len() && same_as(*number, altered));
    let release = (0..manifests.len()).filter(is_release).min_by_key(|number| number.abs_diff(altered));

    let mut failures = Vec::new();
    for number in own.into_iter().chain(release.filter(|release| own != Some(*release))) {
        let subject = &texts[number];
        let previous = (manifests.len()..texts.len())
            .find(|live| same_as(*live, number))
            .map(|live| texts[live].clone());
        let related: Vec<_> = texts.iter().filter(|text| *text != subject).cloned().collect();
        if previous.is_some() {
            let request = drift::Request {
                desired: subject.clone(),
                live: previous.clone(),
                related: related.clone(),
                settings: Vec::new(),
            };
            failures.extend(policy.diff(&request).err());
        }
        if is_release(&number) {
            failures.extend(policy.plan(subject, &related, &[]).err());
            let decision = policy.weights(subject, &related, &[]);
            failures.extend(
                decision.and_then(|decision| policy.patches(subject, &related, &decision.split, &[])).err(),
            );
        }
        if kind(number) == "Deployment" {
            failures
                .extend(policy.canary("deploy", manifests, live, &[Setting::new("percentage", "25")]).err());
        }
        if ["Rollout", "Deployment"].contains(&kind(number)) {
            let observation =
                Observation { related: related.clone(), ..Observation::new("2026-03-02T09:00:00Z", subject) };
            failures.extend(policy.progress(None, &observation, &[]).err());
        }
        failures.extend(
            policy.check(&validate::Request { previous, related, ..validate::Request::new(subject) }).err(),
        );
    }
    failures.extend(policy.condense(&texts[altered]).err());
    failures
}
