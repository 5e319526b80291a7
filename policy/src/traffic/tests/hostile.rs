//! Any number in any field, and any JSON in any place.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{adds_up, decide, replica_set, rollout, texts};
use crate::api::Setting;
use crate::api::validate::Request;
use crate::traffic;

fn number() -> impl Strategy<Value = i64> {
    let edges = [i64::MIN, i64::MAX, i32::MIN.into(), i32::MAX.into(), u32::MAX.into(), 100_000_000];
    prop_oneof![4 => -2..14_i64, 2 => -30..130_i64, 1 => prop::sample::select(edges.to_vec()), 1 => any::<i64>()]
}

/// A Rollout and everything around it, with each number and flag taken from these.
fn scene(n: &[i64; 24], flags: [bool; 6]) -> Vec<Value> {
    let templates = json!([{"name": "a", "weight": n[0], "replicas": n[1]}, {"name": "b", "weight": n[2]}]);
    let mut canary = json!({
        "stableService": "stable", "canaryService": "canary", "dynamicStableScale": flags[0],
        "minPodsPerReplicaSet": n[3], "maxSurge": n[4], "maxUnavailable": format!("{}%", n[5].unsigned_abs() % 200),
        "steps": [
            {"setWeight": n[6]}, {"experiment": {"templates": templates}}, {"setCanaryScale": {"weight": n[7]}},
            {"setWeight": n[8]}, {"setCanaryScale": {"replicas": n[9]}}, {"pause": {"duration": n[10]}},
        ],
    });
    if flags[1] || flags[2] {
        let istio = json!({"virtualService": {"name": "web"}});
        canary["trafficRouting"] =
            json!({"maxTrafficWeight": n[11], "istio": istio, "nginx": {"stableIngress": "web"}});
    }
    if flags[1] {
        canary["replicaProgressThreshold"] =
            json!({"type": if flags[2] { "Percent" } else { "Pods" }, "value": n[12]});
    }
    let weights =
        json!({"canary": {"weight": n[13], "podTemplateHash": "new"}, "additional": [{"weight": n[14]}]});
    let status = json!({
        "currentPodHash": if flags[3] && flags[4] { "old" } else { "new" }, "currentStepIndex": n[15] % 8,
        "abort": flags[5], "promoteFull": flags[4], "canary": {"weights": weights, "currentExperiment": "trial"},
    });
    let experiment = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Experiment", "metadata": {"name": "trial"},
        "status": {"phase": "Running", "templateStatuses": [{"name": "a"}, {"name": "b"}]},
    });
    let route =
        ["stable", "canary", "other"].map(|host| json!({"destination": {"host": host}, "weight": n[16]}));
    let virtual_service = json!({
        "apiVersion": "networking.istio.io/v1", "kind": "VirtualService", "metadata": {"name": "web"},
        "spec": {"http": [{"route": route}]},
    });
    let sets = [
        replica_set("old", n[17], n[18]),
        replica_set("new", n[19], n[20]),
        replica_set("older", n[21], n[22]),
    ];
    [rollout(n[23], canary, status), experiment, virtual_service].into_iter().chain(sets).collect()
}

/// The objects of a pipeline, a blue-green Rollout and a Flagger Canary.
fn others(n: &[i64; 24]) -> Vec<Value> {
    let object = |api_version, kind, spec| json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "web"}, "spec": spec});
    let labels = json!({"app": "web"});
    let blue_green =
        json!({"previewReplicaCount": n[1], "autoPromotionSeconds": n[2], "scaleDownDelaySeconds": n[3]});
    let analysis = json!({
        "interval": "2562047h", "stepWeight": n[4], "maxWeight": n[5], "stepWeights": [n[6], n[7]],
        "stepWeightPromotion": n[8], "iterations": n[9],
    });
    let backends = json!([{"name": "web", "port": 80, "weight": n[10]}, {"name": "other", "weight": n[11]}]);
    vec![
        object(
            "apps/v1",
            "Deployment",
            json!({"replicas": n[0], "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}),
        ),
        object("v1", "Service", json!({"selector": labels, "ports": [{"port": 80}]})),
        object("gateway.networking.k8s.io/v1", "HTTPRoute", json!({"rules": [{"backendRefs": backends}]})),
        object(
            "argoproj.io/v1alpha1",
            "Rollout",
            json!({"replicas": n[0], "strategy": {"blueGreen": blue_green}}),
        ),
        object(
            "flagger.app/v1beta1",
            "Canary",
            json!({"targetRef": {"kind": "Deployment", "name": "web"}, "analysis": analysis}),
        ),
    ]
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let below: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, field)| (format!("{at}/{key}"), field)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (format!("{at}/{index}"), item)).collect()
        }
        _ => Vec::new(),
    };
    below
        .into_iter()
        .flat_map(|(pointer, value)| pointers(value, &pointer).into_iter().chain([pointer]))
        .collect()
}

/// Asks every question of every object. Each may be refused, but an answer must be sound.
fn ask_everything(objects: &[Value]) {
    let objects = texts(objects);
    for subject in &objects {
        traffic::references(subject, &[]).unwrap();
        if let Ok(decision) = traffic::weights(subject, &objects, &[]) {
            assert!(adds_up(&decision.split), "{decision:?}");
            traffic::patches(subject, &objects, &decision.split, &[]).unwrap();
        }
        for stage in traffic::plan(subject, &objects, &[]).into_iter().flat_map(|release| release.stages) {
            assert!((0.0..=100.0).contains(&stage.delivered_percent), "{stage:?}");
            assert!(stage.stable.load.is_finite() && stage.canary.load.is_finite(), "{stage:?}");
        }
    }
    let request =
        Request { subject: objects[0].clone(), previous: None, related: Vec::new(), settings: Vec::new() };
    crate::validate::check(&request).unwrap();
    for (phase, router) in
        [("deploy", "pods"), ("deploy", "smi"), ("deploy", "gateway"), ("promote", ""), ("reject", "")]
    {
        let settings = [("percentage", "30"), ("router", router)]
            .map(|(name, value)| Setting { name: name.into(), value: value.into() });
        for outcome in
            traffic::canary(phase, &objects, &objects, &settings).into_iter().flat_map(|done| done.outcomes)
        {
            assert_eq!(outcome.canary_replicas > 0, phase == "deploy", "{outcome:?}");
        }
    }
}

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn any_numbers_give_a_split_and_an_abort_never_raises_it(n in prop::array::uniform24(number()), flags: [bool; 6]) {
        let scene = scene(&n, flags);
        let split = decide(&scene[0], &scene[1..]).split;
        let routed = flags[1] || flags[2];
        prop_assert!(!(routed && flags[5]) || i64::from(split.canary) <= n[13].max(0));
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn nothing_panics(n in prop::array::uniform24(number()), flags: [bool; 6], place: prop::sample::Index, junk in 0..6_usize) {
        let mut objects = Value::Array([scene(&n, flags), others(&n)].concat());
        let fields: Vec<_> = pointers(&objects, "").into_iter().filter(|pointer| pointer.matches('/').count() > 1).collect();
        *objects.pointer_mut(place.get::<String>(&fields)).unwrap() = json!([null, "é", 1.5, [], {}, [[true]]])[junk].clone();
        ask_everything(objects.as_array().unwrap());
    }
}
