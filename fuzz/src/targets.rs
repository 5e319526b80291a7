//! What each target calls, and what must hold of the answer besides that nothing panics.

use rollguard_manifests::syntax::{self, limits::OBJECT_BYTES};
use rollguard_policy::api::{Setting, drift, progress::Observation, validate::Request};
use rollguard_policy::model::{Document, duration, quantity::Quantity};
use rollguard_policy::{apply, progress, traffic, validate};
use serde_json::{Value, json};

pub enum Target {
    /// Takes any text, and starts from these seeds.
    Text(fn(&str), &'static [&'static str]),
    /// Takes objects, and starts from the fixtures and cases.
    Objects(fn(&Objects)),
}

pub const TARGETS: &[(&str, Target)] = &[
    (
        "reader",
        Target::Text(
            reader,
            &[
                "a:\n- b: 'c' # d\n  e: {f: [1, \"g\"]}\n- - h:\ni:\n  j: -k l\n",
                "a: &x {b: [1, '2']}\nc:\n  - <<: *x\n    d: |\n      é\n---\n",
                r#"{"a": [1e3, "\n"]} {}"#,
            ],
        ),
    ),
    (
        "quantity",
        Target::Text(
            |text| _ = Quantity::parse(text).map(Quantity::rounded_to_milli),
            &["1.5Gi", "100m", "12e6"],
        ),
    ),
    ("duration", Target::Text(|text| _ = duration::seconds(text), &["1h30m", "-1.5s"])),
    (
        "managed-fields",
        Target::Text(
            managed_fields,
            &[
                r#"{"f:spec":{"f:ports":{"k:{\"port\":80,\"protocol\":\"TCP\"}":{".":{}}},"v:1":{},"i:0":{}}}"#,
            ],
        ),
    ),
    ("object", Target::Text(object, &[r#"{"a": [1, -2.5e3, "é\n\u0041", null, true, {}], "kind": "b"}"#])),
    (
        "json",
        Target::Text(
            json_call,
            &[
                r#"validate.check {"request": {"subject": "{}", "related": ["{}"], "settings": [{"name": "argo-version", "value": "1.8"}]}}"#,
                r#"traffic.patches {"rollout": "{}", "split": {"canary": 1, "stable": 98, "max": 100, "additional": [{"name": "a", "weight": 1}]}}"#,
                r#"progress.step {"state": "{\"version\": 1}", "observation": {"time": "2026-03-02T09:00:00Z", "workload": "{}"}}"#,
            ],
        ),
    ),
    ("validate", Target::Objects(check)),
    ("traffic", Target::Objects(weights_and_plan)),
    ("canary", Target::Objects(canary)),
    ("progress", Target::Objects(watch)),
    ("drift", Target::Objects(diff)),
];

pub struct Objects {
    manifests: Vec<String>,
    live: Vec<String>,
}

impl Objects {
    pub fn new((manifests, live): (Vec<Value>, Vec<Value>)) -> Self {
        let texts = |objects: Vec<Value>| objects.iter().map(Value::to_string).collect();
        Self { manifests: texts(manifests), live: texts(live) }
    }

    /// Each manifest, with all the other objects.
    fn subjects(&self) -> impl Iterator<Item = (&String, Vec<String>)> {
        let others = |subject| {
            self.manifests.iter().chain(&self.live).filter(|other| *other != subject).cloned().collect()
        };
        self.manifests.iter().map(move |subject| (subject, others(subject)))
    }
}

fn reader(text: &str) {
    let from_yaml = syntax::yaml::split(text).into_iter().map(|span| {
        let (parsed, skimmed) = (syntax::yaml::parse(&text[span.clone()]), syntax::yaml::skim(&text[span]));
        assert!(
            skimmed.map_or(true, |skimmed| parsed.as_ref().is_ok_and(|tree| tree.has_nodes_of(&skimmed)))
        );
        parsed
    });
    let from_json = syntax::json::split(text).0.into_iter().map(|span| syntax::json::parse(&text[span]));
    for tree in from_yaml.chain(from_json).flatten() {
        let Some(root) = tree.root().filter(|root| tree.json_bytes(*root) <= OBJECT_BYTES) else { continue };
        serde_json::from_str::<serde::de::IgnoredAny>(&tree.to_json(root)).expect("the reader writes JSON");
    }
}

fn object(text: &str) {
    let theirs = serde_json::from_str::<Value>(text).is_ok_and(|value| value.is_object());
    let is_shallow = text.matches(['[', '{']).count() < 100;
    assert!(
        Document::parse(text).map(|read| read.object().root().to_value()).is_ok() == theirs || !is_shallow
    );
}

fn json_call(text: &str) {
    let (name, arguments) = text.split_once(' ').unwrap_or((text, "{}"));
    let (Ok(answer) | Err(answer)) = rollguard_policy::json::call(name, arguments.to_owned());
    serde_json::from_str::<Value>(&answer).expect("every answer is JSON");
}

fn managed_fields(text: &str) {
    let Ok(fields) = serde_json::from_str::<Value>(text) else { return };
    let mut service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": {"ports": [{"port": 81}]}});
    let desired = service.to_string();
    service["spec"]["ports"][0] = json!({"port": 80, "protocol": "TCP"});
    service["metadata"]["managedFields"] =
        json!([{"manager": "m", "operation": "Apply", "apiVersion": "v1", "fieldsV1": fields}]);
    _ = apply::diff(&drift::Request {
        desired,
        live: Some(service.to_string()),
        related: vec![],
        settings: vec![],
    });
}

fn check(objects: &Objects) {
    for (subject, related) in objects.subjects() {
        _ = validate::references(subject, &[]);
        let request = Request {
            subject: subject.clone(),
            previous: objects.live.first().cloned(),
            related,
            settings: vec![],
        };
        for finding in validate::check(&request).unwrap_or_default() {
            assert!(finding.location.object as usize <= request.related.len());
        }
    }
}

fn weights_and_plan(objects: &Objects) {
    for (subject, related) in objects
        .subjects()
        .filter(|(subject, _)| subject.contains(r#""kind":"Rollout""#) || subject.contains("flagger"))
    {
        _ = traffic::references(subject, &[]);
        _ = traffic::plan(subject, &related, &[]);
        let Ok(decision) = traffic::weights(subject, &related, &[]) else { continue };
        let split = decision.split;
        let weights = split.additional.iter().map(|share| share.weight).chain([split.canary, split.stable]);
        assert_eq!(weights.map(u64::from).sum::<u64>(), u64::from(split.max));
        _ = traffic::patches(subject, &related, &split, &[]);
    }
}

fn canary(objects: &Objects) {
    let setting = |name: &str, value: &str| Setting { name: name.into(), value: value.into() };
    for (phase, router) in [
        ("deploy", "pods"),
        ("deploy", "smi"),
        ("deploy", "gateway"),
        ("deploy", "istio"),
        ("status", "pods"),
        ("promote", "smi"),
        ("reject", "gateway"),
    ] {
        let settings = [setting("percentage", "25"), setting("router", router), setting("baseline", "true")];
        _ = traffic::canary(phase, &objects.manifests, &objects.live, &settings);
    }
}

fn watch(objects: &Objects) {
    let mut state = None;
    for (hour, (workload, related)) in objects.subjects().enumerate() {
        _ = progress::condense(workload);
        let observation =
            Observation { time: format!("2026-03-02T{hour:02}:00:00Z"), workload: workload.clone(), related };
        state =
            progress::step(state.as_deref(), &observation, &[]).map(|outcome| outcome.state).ok().or(state);
    }
}

fn diff(objects: &Objects) {
    for (desired, related) in objects.subjects().take(1) {
        let live = objects.live.first().cloned().or(Some(desired.clone()));
        _ = apply::diff(&drift::Request { desired: desired.clone(), live, related, settings: vec![] });
    }
}
