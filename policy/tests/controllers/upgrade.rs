//! What comes and goes between two releases, and with which.

use rollguard_policy::api::upgrade::{DatedFinding, Impact};
use rollguard_policy::upgrade;
use serde_json::{Value, json};

use crate::{object, request, rollout, setting};

fn impact(objects: &[Value], from: &str, to: &str) -> Impact {
    upgrade::judge(&request(objects, &[setting("argo-version", from)]), to).unwrap()
}

fn words(findings: &[DatedFinding]) -> Vec<String> {
    let word = |DatedFinding { finding, since, rejects }: &DatedFinding| {
        format!("{} {since}{}", finding.rule, if *rejects { " rejects" } else { "" })
    };
    findings.iter().map(word).collect()
}

fn to(hosts: &[(&str, u32)]) -> Value {
    hosts.iter().map(|(host, weight)| json!({"destination": {"host": host}, "weight": weight})).collect()
}

fn both_sides() -> Value {
    to(&[("stable", 100), ("canary", 0)])
}

/// A Rollout that lists these `routes`, and its VirtualService.
fn istio(routes: &[&str], spec: Value) -> Vec<Value> {
    let routing = json!({"istio": {"virtualService": {"name": "web", "routes": routes}}});
    let canary = json!({"stableService": "stable", "canaryService": "canary", "trafficRouting": routing});
    vec![rollout(canary), object("networking.istio.io/v1", "VirtualService", "web", spec)]
}

fn with_tcp(destinations: Value) -> Vec<Value> {
    let (http, tcp) = (json!({"name": "main", "route": both_sides()}), json!({"route": destinations}));
    istio(&["main"], json!({"http": [http], "tcp": [tcp]}))
}

#[test]
fn a_rejection_names_its_release_and_chart() {
    let objects = with_tcp(to(&[("ledger", 100)]));
    let brought = impact(&objects, "chart-2.21.0", "chart-2.34.3").brought;
    assert_eq!(words(&brought), ["istio/unrelated-route 1.4 rejects"]);
    assert!(brought[0].finding.message.ends_with("; this applies from Argo Rollouts 1.4, chart 2.22.0"));

    assert!(impact(&objects, "1.2", "chart-2.21.3").brought.is_empty());
    let later = impact(&objects, "1.4.0", "1.9");
    assert!(
        later.brought.is_empty() && later.remaining.iter().any(|found| found.rule == "istio/unrelated-route")
    );
    assert_eq!(words(&impact(&objects, "1.9", "1.3").fixed), ["istio/unrelated-route 1.4 rejects"]);
}

#[test]
fn a_fault_counts_only_if_the_upgrade_ends_on_it() {
    let objects = istio(&[], json!({"http": [{"name": "main", "route": both_sides()}]}));
    assert_eq!(words(&impact(&objects, "1.2", "1.8.2").brought), ["istio/routes-omitted 1.3"]);
    assert!(impact(&objects, "1.2", "1.8.3").brought.is_empty());
    assert_eq!(words(&impact(&objects, "1.5", "1.9").fixed), ["istio/routes-omitted 1.8.3"]);
    assert_eq!(words(&impact(&objects, "1.9", "1.5").brought), ["istio/routes-omitted 1.8.3"]);
}

#[test]
fn a_finding_is_new_if_its_outcome_is_and_not_if_only_its_words_are() {
    let third = to(&[("stable", 90), ("canary", 0), ("legacy", 10)]);
    let changed =
        impact(&istio(&["main"], json!({"http": [{"name": "main", "route": third}]})), "1.1", "1.6");
    assert_eq!(
        (words(&changed.brought), changed.fixed.len()),
        (vec!["istio/destination-dropped 1.2".to_owned()], 0)
    );

    let too_new = [rollout(json!({"steps": [{"plugin": {"name": "example/gate"}}]}))];
    assert!(impact(&too_new, "1.5", "1.7").brought.is_empty());
    let downgrade = impact(&too_new, "1.9", "1.5").brought;
    assert_eq!(words(&downgrade), ["rollout/field-too-new 1.8"]);
    assert!(downgrade[0].finding.message.contains("applies before Argo Rollouts 1.8,"));
}

#[test]
fn a_services_selector_is_validated_from_1_2() {
    let service = object("v1", "Service", "stable", json!({"selector": {"app": "web", "tier": "front"}}));
    let objects = [rollout(json!({"stableService": "stable"})), service];
    assert_eq!(words(&impact(&objects, "1.1", "1.9").brought), ["service/selector-mismatch 1.2 rejects"]);
}

#[test]
fn a_change_of_behaviour_is_told_only_to_the_rollouts_that_it_bears_on() {
    let places = |objects: &[Value], from, to| {
        let Impact { brought, differences, .. } = impact(objects, from, to);
        assert_eq!(words(&brought), [""; 0]);
        Vec::from_iter(differences.iter().map(|found| format!("{} {}", found.since, found.location.path)))
    };
    let (adopted, plain) = (with_tcp(both_sides()), [rollout(json!({"steps": [{"setWeight": 20}]}))]);
    assert_eq!(
        places(&adopted, "1.3", "1.9"),
        ["1.4 /spec/tcp/0", "1.8.1 /spec/strategy/canary/trafficRouting"]
    );
    assert_eq!(places(&adopted, "1.4", "1.8.0"), [""; 0]);
    assert_eq!(places(&plain, "1.2", "1.9"), [""; 0]);
    assert_eq!(places(&plain, "0.10", "1.2"), ["1.2 /spec/strategy/canary/steps/0/setWeight"]);
}

#[test]
fn both_releases_must_be_known() {
    let subject = [rollout(json!({}))];
    let from = |version| [setting("argo-version", version)];
    for (settings, to) in [(&[][..], "1.9"), (&from("none"), "1.9"), (&from("1.3"), "none")] {
        let refusal = upgrade::judge(&request(&subject, settings), to).unwrap_err();
        assert!(refusal.message.contains("needs two releases"), "{refusal:?}");
    }
}
