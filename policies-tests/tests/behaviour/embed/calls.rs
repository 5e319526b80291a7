//! Calls of every function of the WIT, made from the known cases, with the Rust library's answers.

use std::fs;
use std::path::{Path, PathBuf};

use policies_tests::samples::{argo_controller, argo_plugins};
use policies_tests::{entries_of, repository};
use rollguard::progress::Observation;
use rollguard::{Error, ObjectId, Policy, Setting, admission, argo_plugin, change, drift, validate};
use serde_json::{Map, Value, json};

/// One call, in the form of the `json` interface.
pub struct Call {
    pub name: &'static str,
    pub arguments: Value,
    /// `{"ok": answer}` or `{"err": refusal}`.
    pub reply: Value,
}

pub fn all() -> Vec<Call> {
    let mut recorder = Recorder { policy: Policy::new().unwrap(), calls: Vec::new() };
    recorder.rules();
    recorder.misspelt_setting();
    recorder.controllers();
    for case in cases("check") {
        recorder.manifests(&objects(&case.join("faulty.yaml")));
    }
    for case in cases("weights") {
        recorder.manifests(&objects(&case.join("state.json")));
    }
    recorder.manifests(&objects(&repository("sdk/testdata/release.json")));
    for case in cases("drift").into_iter().chain(cases("update")) {
        recorder.apply(&objects(&case.join("desired.yaml"))[0], &objects(&case.join("live.yaml")));
    }
    for case in cases("progress") {
        recorder.history(&fs::read_to_string(case.join("history.jsonl")).unwrap());
    }
    let awkward = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "é😀\u{0}\u{2028}<\"\\>"}});
    for object in [awkward.to_string().as_str(), "{", "[]", ""] {
        recorder.manifests(&[object.to_owned()]);
        recorder.apply(object, &[awkward.to_string()]);
        recorder.condense(object);
    }
    recorder.calls
}

struct Recorder {
    policy: Policy,
    calls: Vec<Call>,
}

/// Makes a call through the typed library, and records it with its arguments by name.
macro_rules! record {
    ($recorder:ident, $name:literal, $method:ident($($argument:ident),*)) => {{
        let result = $recorder.policy.$method($($argument),*);
        let reply = match &result {
            Ok(answer) => json!({"ok": answer}),
            Err(Error::InvalidInput(refusal)) => json!({"err": refusal}),
            Err(error) => panic!("{}: {error}", $name),
        };
        let arguments = json!({$((stringify!($argument)): $argument),*});
        $recorder.calls.push(Call { name: $name, arguments: respell(arguments), reply: respell(reply) });
        result.ok()
    }};
}

impl Recorder {
    fn rules(&mut self) {
        record!(self, "validate.rules", rules());
        record!(self, "catalog.groups", groups());
    }

    fn misspelt_setting(&mut self) {
        let (subject, settings) = ("{}", &[Setting::new("argoVersion", "1.3")]);
        assert_eq!(record!(self, "validate.references", references(subject, settings)), None);
    }

    fn controllers(&mut self) {
        for version in ["", "none", "v1.12.0", "chart-2.21.0", "2.37.3"] {
            record!(self, "controllers.release", argo_release(version));
        }
        record!(self, "controllers.searches", controller_searches());
        let objects = [argo_controller("v1.7.1"), argo_plugins(r#"[{"name": "example/gate"}]"#)];
        let objects = objects.map(|object| object.to_string());
        for found in [&objects[..1], &objects] {
            let settings: &[Setting] = &[];
            record!(self, "controllers.installed", installed_controllers(found, settings));
        }
    }

    fn manifests(&mut self, objects: &[String]) {
        let settings = &[Setting::new("namespace", "shop")];
        for (index, subject) in objects.iter().enumerate() {
            let related = &[&objects[..index], &objects[index + 1..]].concat();
            let request = &validate::Request {
                related: related.clone(),
                settings: settings.to_vec(),
                ..validate::Request::new(subject)
            };
            record!(self, "validate.references", references(subject, settings));
            if let Some(findings) = &record!(self, "validate.check", check(request)) {
                self.admission(subject, related, findings);
            }
            record!(self, "traffic.references", traffic_references(subject, settings));
            record!(self, "traffic.plan", plan(subject, related, settings));
            record!(self, "traffic.plan-references", plan_references(subject, settings));
            record!(self, "traffic.current-stage", current_stage(subject, related, settings));
            record!(self, "progress.references", progress_references(subject, settings));
            record!(self, "progress.explain-references", explain_references(subject, settings));
            self.change(subject, related);
            let settings_of_old = vec![Setting::new("argo-version", "1.0")];
            let (request, version) =
                (&validate::Request { settings: settings_of_old, ..request.clone() }, "1.9");
            record!(self, "upgrade.judge", judge_upgrade(request, version));
            let rollout = subject;
            self.orders(rollout, related);
            if let Some(decision) = record!(self, "traffic.weights", weights(rollout, related, settings)) {
                let split = &decision.split;
                record!(self, "traffic.patches", patches(rollout, related, split, settings));
            }
        }
    }

    fn orders(&mut self, rollout: &str, related: &[String]) {
        let (order, settings): (_, &[Setting]) = (
            &argo_plugin::Order {
                verb: "restore".into(),
                weight: 125,
                additional: vec![argo_plugin::Destination { service: "trial".into(), weight: -5 }],
                canary_hash: "new".into(),
                stable_hash: "old".into(),
                step: None,
            },
            &[],
        );
        if record!(self, "argo-plugin.references", order_references(rollout, order, settings)).is_some() {
            record!(self, "argo-plugin.carry-out", carry_out(rollout, related, order, settings));
            let time = "2026-03-02T09:00:00Z".to_owned();
            let observation = &Observation { time, workload: rollout.to_owned(), related: related.to_vec() };
            let (state, revision) = (None::<&str>, "new");
            record!(self, "argo-plugin.measure", measure(state, observation, revision));
        }
    }

    /// The creation of `subject`, and an edit of its images and pauses.
    fn change(&mut self, subject: &str, related: &[String]) {
        let settings = &[Setting::new("namespace", "shop")];
        record!(self, "change.references", change_references(subject, settings));
        let side = |release| change::Revision { release, related: related.to_vec() };
        let earlier = subject
            .replace(r#""image":""#, r#""image":"old-"#)
            .replace(r#""duration":""#, r#""duration":"1"#);
        for before in [None, Some(earlier)] {
            let request = &change::Request {
                before: side(before),
                after: side(Some(subject.to_owned())),
                settings: settings.to_vec(),
            };
            record!(self, "change.judge", judge_change(request));
        }
    }

    fn admission(&mut self, subject: &str, related: &[String], findings: &[validate::Finding]) {
        let after = (2..).take(related.len()).collect();
        let request = &admission::Request {
            others: related.to_vec(),
            scenes: vec![admission::Scene { subject: 0, before: Vec::new(), after }],
            ..admission::Request::new(subject, None)
        };
        record!(self, "admission.review", review(request));
        let id = ObjectId { api_version: "v1".into(), kind: "Pod".into(), namespace: None, name: "a".into() };
        let (objects, settings) = (&vec![id; related.len() + 1], &[Setting::new("enforce", "all")]);
        record!(self, "admission.decide", decide(objects, findings, settings));
    }

    fn apply(&mut self, desired: &str, live: &[String]) {
        let (previous, related) = (live.first().cloned(), live.get(1..).unwrap_or_default().to_vec());
        let request =
            &drift::Request { related: related.clone(), ..drift::Request::new(desired, previous.clone()) };
        let comparison = record!(self, "drift.diff", diff(request));
        let request = &validate::Request { previous, related, ..validate::Request::new(desired) };
        record!(self, "validate.check", check(request));

        if comparison.is_some_and(|comparison| comparison.object.kind == "Deployment") {
            let (manifests, settings) = (&[desired.to_owned()], &[Setting::new("percentage", "30")]);
            for phase in ["deploy", "promote", "reject"] {
                record!(self, "traffic.canary", canary(phase, manifests, live, settings));
            }
        }
    }

    fn history(&mut self, lines: &str) {
        let (mut saved, settings): (Option<String>, &[Setting]) = (None, &[]);
        for line in lines.lines() {
            let line: Value = serde_json::from_str(line).unwrap();
            let object = line["object"].to_string();
            self.condense(&object);
            if line["object"]["kind"] == "Rollout" || line["object"]["kind"] == "Deployment" {
                let (state, observation) =
                    (saved.as_deref(), &Observation::new(line["time"].as_str().unwrap(), object));
                record!(self, "progress.gate", gate(state, observation, settings));
                record!(self, "progress.explain", explain(state, observation, settings));
                let outcome = record!(self, "progress.step", progress(state, observation, settings));
                saved = outcome.map(|outcome| outcome.state);
            }
        }
    }

    fn condense(&mut self, object: &str) {
        record!(self, "progress.condense", condense(object));
    }
}

fn cases(area: &str) -> Vec<PathBuf> {
    entries_of(&repository("policies-tests/cases").join(area))
}

/// The objects of a YAML or JSON file, as JSON text.
fn objects(path: &Path) -> Vec<String> {
    let documents: Vec<Value> = serde_saphyr::from_multiple(&fs::read_to_string(path).unwrap()).unwrap();
    let items = |document: Value| document["items"].as_array().cloned().unwrap_or_else(|| vec![document]);
    documents.into_iter().flat_map(items).map(|object| object.to_string()).collect()
}

/// From Rust's spelling of fields and enum cases to that of the `json` interface.
fn respell(value: Value) -> Value {
    let field = |(key, value): (String, Value)| match (key.as_str(), value) {
        ("severity" | "phase" | "status" | "decision", Value::String(case)) => {
            (key, case.replace("InSync", "in-sync").to_lowercase().into())
        }
        (_, value) => {
            let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
            let mut words = key.split('_');
            (words.next().unwrap().to_owned() + &words.map(capital).collect::<String>(), respell(value))
        }
    };
    match value {
        Value::Object(fields) => fields.into_iter().map(field).collect::<Map<_, _>>().into(),
        Value::Array(items) => items.into_iter().map(respell).collect(),
        other => other,
    }
}
