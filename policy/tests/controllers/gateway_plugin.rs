//! What the Gateway API plugin can do since its 0.15, though no manifest says which release runs.

use rollguard_policy::api::validate::Severity::{Error, Note};
use rollguard_policy::traffic;
use serde_json::{Value, json};

use crate::{object, rollout, setting, severities};

const SETTINGS: &str = "gateway/invalid-plugin-settings";
const BACKENDS: &str = "gateway/backend-not-in-route";

/// A Rollout, and its route with a rule for each list of backends.
fn release(mut canary: Value, rules: &[&[&str]]) -> [Value; 2] {
    canary["trafficRouting"]["plugins"] = json!({"argoproj-labs/gatewayAPI": {"httpRoute": "web"}});
    let backends =
        |names: &[&str]| Vec::from_iter(names.iter().map(|name| json!({"name": name, "port": 80})));
    let rules = Vec::from_iter(rules.iter().map(|names| json!({"backendRefs": backends(names)})));
    [rollout(canary), object("gateway.networking.k8s.io/v1", "HTTPRoute", "web", json!({"rules": rules}))]
}

fn ping_pong(rules: &[&[&str]]) -> [Value; 2] {
    release(json!({"pingPong": {"pingService": "ping", "pongService": "pong"}}), rules)
}

#[test]
fn it_splits_any_total_that_a_route_can_hold() {
    let with_total = |total: u32, weight: u32| {
        let canary = json!({
            "stableService": "stable", "canaryService": "canary",
            "trafficRouting": {"maxTrafficWeight": total}, "steps": [{"setWeight": weight}],
        });
        release(canary, &[&["stable", "canary"]])
    };
    assert_eq!(severities(SETTINGS, &with_total(100, 5), ""), []);
    assert_eq!(severities(SETTINGS, &with_total(1000, 5), ""), [Note]);
    assert_eq!(severities(SETTINGS, &with_total(1_000_001, 5), ""), [Error]);
    assert_eq!(severities("rollout/set-weight-out-of-range", &with_total(1000, 5000), ""), [Error]);
}

#[test]
fn ping_and_pong_must_share_a_rule() {
    let valid = ping_pong(&[&["ping", "pong"], &["pong"], &["ping"]]);
    for rule in [SETTINGS, BACKENDS, "gateway/rule-deleted-by-plugin"] {
        assert_eq!(severities(rule, &valid, "1.10"), [], "{rule}");
    }
    assert_eq!(severities(BACKENDS, &ping_pong(&[&["ping"], &["pong"]]), "1.10"), [Error]);
}

#[test]
fn the_status_says_which_of_ping_and_pong_gets_the_canarys_weight() {
    for (stable, expected) in [("ping", [80, 20]), ("pong", [20, 80])] {
        let [mut rollout, route] = ping_pong(&[&["ping", "pong"]]);
        rollout["status"] = json!({"canary": {"stablePingPong": stable}});
        let (rollout, related) = (rollout.to_string(), [route.to_string()]);
        let split = traffic::weights(&rollout, &related, &[setting("canary-weight", 20)]).unwrap().split;
        let patch = traffic::patches(&rollout, &related, &split, &[]).unwrap().patches.remove(0);
        let operations: Vec<Value> = serde_json::from_str(&patch.operations).unwrap();
        let weight = |backend| {
            let path = format!("/spec/rules/0/backendRefs/{backend}/weight");
            operations.iter().find(|it| it["op"] != "test" && it["path"] == path).unwrap()["value"].clone()
        };
        assert_eq!([weight(0), weight(1)], expected, "{stable}");
    }
}
