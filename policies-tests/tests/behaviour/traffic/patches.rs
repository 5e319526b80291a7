//! The patches for each router. The cluster tests send the same ones to an API server.

use rollguard::Policy;
use rollguard::traffic::{Share, Split};
use serde_json::{Map, Value, json};

use super::{command, rollout};

fn routers() -> Map<String, Value> {
    serde_json::from_str(include_str!("../../../fixtures/traffic/routers.json")).unwrap()
}

fn rollout_for(router: &Value) -> Value {
    let routing = &router["trafficRouting"];
    rollout(
        4,
        json!({"canary": {"stableService": "web-stable", "canaryService": "web-canary", "trafficRouting": routing}}),
    )
}

fn patch_to_30(router: &Value, object: &Value) -> Value {
    let run = command("weights - --set 30 --patch --format json", &[rollout_for(router), object.clone()]);
    assert_eq!(run.code, 0, "{run:?}");
    run.json()["rollouts"][0]["patches"][0]["patch"].take()
}

/// The object after a JSON Patch, or `None` if a `test` fails.
fn patched(object: &Value, patch: &Value) -> Option<Value> {
    let mut object = object.clone();
    for operation in patch.as_array().unwrap() {
        let (path, value) = (operation["path"].as_str().unwrap(), operation["value"].clone());
        let (parent, key) = path.rsplit_once('/').unwrap();
        match operation["op"].as_str().unwrap() {
            "test" if object.pointer(path) == Some(&value) => {}
            "test" => return None,
            "add" if key == "-" => object.pointer_mut(parent)?.as_array_mut()?.push(value),
            "add" => object.pointer_mut(parent)?[key.replace("~1", "/")] = value,
            "remove" => drop(object.pointer_mut(parent)?.as_array_mut()?.remove(key.parse().unwrap())),
            other => panic!("unexpected operation {other}"),
        }
    }
    Some(object)
}

#[test]
fn a_patch_changes_the_owned_weights_and_nothing_else_and_then_is_empty() {
    for (name, router) in routers() {
        let changes = router["at30"].as_object().unwrap().iter();
        let changes = changes.map(|(path, value)| json!({"op": "add", "path": path, "value": value}));
        let expected = patched(&router["object"], &changes.collect()).unwrap();
        assert_eq!(
            patched(&router["object"], &patch_to_30(&router, &router["object"])).unwrap(),
            expected,
            "{name}"
        );
        assert_eq!(patch_to_30(&router, &expected), json!([]), "{name}");
    }
}

#[test]
fn a_patch_fails_once_a_list_is_reordered() {
    for (name, list) in [
        ("istio", "/spec/http"),
        ("istio", "/spec/tls/0/route"),
        ("istio tcp subsets", "/spec/tcp"),
        ("istio tcp subsets", "/spec/tcp/1/route"),
        ("httproute", "/spec/rules"),
        ("grpcroute", "/spec/rules/0/backendRefs"),
        ("smi", "/spec/backends"),
        ("traefik", "/spec/weighted/services"),
    ] {
        let router = &routers()[name];
        let mut reordered = router["object"].clone();
        reordered.pointer_mut(list).unwrap().as_array_mut().unwrap().reverse();
        assert_eq!(patched(&reordered, &patch_to_30(router, &router["object"])), None, "{name} {list}");
    }
}

#[test]
fn an_experiment_joins_a_route_and_leaves_it() {
    let (policy, router) = (Policy::new().unwrap(), &routers()["istio"]);
    let mut subject = rollout_for(router);
    subject["status"] = json!({"currentPodHash": "abc"});
    let carry_out = |object: &Value, stable, additional| {
        let split = Split { canary: 20, stable, additional, max: 100 };
        let routing = policy.patches(&subject.to_string(), &[object.to_string()], &split, &[]).unwrap();
        patched(object, &serde_json::from_str(&routing.patches[0].operations).unwrap()).unwrap()
    };
    let trial = || vec![Share { name: "web-abc-2-1-trial".into(), weight: 15 }];
    let before = carry_out(&router["object"], 80, vec![]);
    let during = carry_out(&before, 65, trial());
    let route = &during["spec"]["http"][1]["route"];
    assert_eq!(
        (&route[0]["weight"], &route[2]),
        (&json!(65), &json!({"destination": {"host": "web-abc-2-1-trial"}, "weight": 15}))
    );
    assert_eq!(carry_out(&during, 65, trial()), during);
    assert_eq!(carry_out(&during, 80, vec![]), before);
}

#[test]
fn weights_are_scaled_to_what_the_router_allows() {
    let mut router = routers()["grpcroute"].clone();
    router["trafficRouting"]["maxTrafficWeight"] = json!(100_000_000);
    let run = command(
        "weights - --set 25000000 --patch --format json",
        &[rollout_for(&router), router["object"].clone()],
    );
    let route = patched(&router["object"], &run.json()["rollouts"][0]["patches"][0]["patch"]).unwrap();
    let backends = &route["spec"]["rules"][0]["backendRefs"];
    assert_eq!((&backends[0]["weight"], &backends[1]["weight"]), (&json!(250_000), &json!(750_000)));
}

#[test]
fn a_split_that_does_not_add_up_is_refused() {
    let split = Split { canary: 25, stable: 125, additional: vec![], max: 100 };
    let refusal =
        Policy::new().unwrap().patches(&rollout_for(&routers()["smi"]).to_string(), &[], &split, &[]);
    assert_eq!(refusal.unwrap_err().to_string(), "the split's weights add up to 150, not 100");
}

#[test]
fn a_quoted_weight_becomes_a_number_where_the_schema_has_one() {
    let router = &routers()["istio"];
    let right = patched(&router["object"], &patch_to_30(router, &router["object"])).unwrap();
    let mut quoted = right.clone();
    for path in router["at30"].as_object().unwrap().keys() {
        *quoted.pointer_mut(path).unwrap() = right.pointer(path).unwrap().to_string().into();
    }
    assert_eq!(patched(&quoted, &patch_to_30(router, &quoted)).unwrap(), right);
}
