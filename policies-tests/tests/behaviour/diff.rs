//! `rollguard diff`. The recorded cases and the cluster suite test the prediction itself.

use policies_tests::{Run, Sandbox, rollguard, run};
use serde_json::{Value, json};

const EXAMPLE: [&str; 4] = ["diff", "examples/diff/desired.yaml", "--live", "examples/diff/live.yaml"];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn diff(desired: &Value, live: &Value, flags: &str) -> Run {
    let files = [("desired.json", &*desired.to_string()), ("live.json", &*live.to_string())];
    Sandbox::with(&files).run(&format!("diff desired.json --live live.json {flags}"))
}

fn result(desired: &Value, live: &Value, flags: &str) -> Value {
    diff(desired, live, &format!("--format json {flags}")).json()["objects"][0].take()
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

fn config_map(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "shop"}, "data": data})
}

/// `object`, with a manager for each name, operation and set of fields.
fn managed(mut object: Value, managers: &[(&str, &str, Value)]) -> Value {
    let entry = |(name, operation, fields): &(&str, &str, Value)| json!({"manager": name, "operation": operation, "fieldsV1": fields});
    object["metadata"]["managedFields"] = managers.iter().map(entry).collect();
    object
}

#[test]
fn the_example_names_what_is_taken_and_explains_the_rest() {
    let run = run(rollguard(EXAMPLE).arg("--explain"), "");
    assert_eq!(run.code, 1);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn json_follows_the_contract() {
    let report = run(rollguard(EXAMPLE).args(["--format", "json"]), "").json();
    let [deployment, volume] = [&report["objects"][0], &report["objects"][1]];
    assert_eq!(each(&report["objects"], "status"), ["changed", "in-sync"]);
    assert_eq!(deployment["object"]["kind"], "Deployment");
    assert_eq!(deployment["changes"][0]["path"], "/spec/replicas");
    assert_eq!(deployment["changes"][0]["takenFrom"], json!(["kube-controller-manager"]));
    let uid =
        volume["ignored"].as_array().unwrap().iter().find(|ignored| ignored["path"] == "/spec/claimRef/uid");
    assert_eq!(uid.unwrap()["reason"], "owned by kube-controller-manager");
}

#[test]
fn exit_status_tells_in_sync_from_missing_from_failure() {
    let object = config_map(json!({"level": "info"}));
    let mut other = object.clone();
    other["metadata"]["name"] = json!("other");
    assert_eq!(diff(&object, &object, "").code, 0);
    assert_eq!(diff(&object, &other, "").code, 1);
    assert_eq!(result(&object, &other, "")["status"], "missing");
    let alone = run(&mut rollguard(&EXAMPLE[..2]), "");
    assert!(alone.code == 2 && alone.stderr.contains("--live"), "{alone:?}");
}

#[test]
fn no_secret_value_is_printed() {
    let secret = |field: &str, data: Value, copy: &str| {
        let annotations =
            json!({LAST_APPLIED: format!(r#"{{"stringData":{{"key":"{copy}"}}}}"#), "copy": copy});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "shop", "annotations": annotations},
               "immutable": true, field: data})
    };
    let live = secret("data", json!({"key": "aHVudGVyMQ==", "gone": "aHVudGVyMw=="}), "hunter1");
    let live = managed(live, &[("ci", "Apply", json!({"f:data": {"f:gone": {}}}))]);
    let desired = secret("stringData", json!({"key": "hunter2"}), "hunter2");
    assert_eq!(result(&desired, &live, "")["changes"].as_array().unwrap().len(), 4);

    let sandbox = Sandbox::with(&[("desired.json", &desired.to_string()), ("live.json", &live.to_string())]);
    for command in ["diff --explain", "diff --format json", "check", "check --format json"] {
        let run = sandbox.run(&format!("{command} desired.json --live live.json"));
        assert_eq!(run.code, 1);
        assert!(
            !run.stdout.contains("hunter") && !run.stdout.contains("aHVudGVy"),
            "{command}: {}",
            run.stdout
        );
    }
}

#[test]
fn several_appliers_are_named_and_the_likeliest_assumed() {
    let managers = [
        ("ci", "Apply", json!({"f:data": {"f:level": {}, "f:legacy": {}}})),
        ("operator", "Apply", json!({"f:data": {"f:token": {}}})),
    ];
    let live = managed(config_map(json!({"level": "info", "legacy": "on", "token": "a"})), &managers);
    let desired = config_map(json!({"level": "info"}));

    let guessed = result(&desired, &live, "");
    assert_eq!(each(&guessed["changes"], "path"), ["/data/legacy"]);
    assert_eq!(each(&guessed["caveats"], "code"), ["ambiguous-manager"]);
    assert!(diff(&desired, &live, "").stdout.contains("`ci` and `operator`"));

    let chosen = result(&desired, &live, "--field-manager operator");
    assert_eq!(each(&chosen["changes"], "path"), ["/data/token"]);
    assert_eq!(chosen["caveats"], json!([]));
}

#[test]
fn client_side_removals_come_from_the_annotation() {
    let mut live = config_map(json!({"level": "info", "legacy": "on", "debug": "on"}));
    live["metadata"]["annotations"] =
        json!({LAST_APPLIED: config_map(json!({"level": "info", "legacy": "on"})).to_string()});
    let fields = json!({"f:data": {"f:level": {}, "f:legacy": {}}, "f:metadata": {"f:annotations": {format!("f:{LAST_APPLIED}"): {}}}});
    let recorded = managed(live.clone(), &[("kubectl-client-side-apply", "Update", fields)]);
    let desired = config_map(json!({"level": "info"}));
    for live in [&live, &recorded] {
        assert_eq!(each(&result(&desired, live, "")["changes"], "path"), ["/data/legacy"]);
    }

    let first = result(&desired, &recorded, "--field-manager ci");
    assert_eq!((&first["status"], each(&first["caveats"], "code")), (&json!("in-sync"), vec!["first-apply"]));
}

#[test]
fn without_managed_fields_edits_are_found_and_removals_disclaimed() {
    let found = result(
        &config_map(json!({"level": "debug"})),
        &config_map(json!({"level": "info", "legacy": "on"})),
        "",
    );
    assert_eq!(each(&found["changes"], "path"), ["/data/level"]);
    assert_eq!(each(&found["caveats"], "code"), ["no-managed-fields"]);
}

#[test]
fn without_a_schema_list_keys_come_from_managed_fields() {
    let widget = |parts: Value| json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "shop"}, "spec": {"parts": parts}});
    let owns = |name: &str| json!({"f:spec": {"f:parts": {format!(r#"k:{{"name":"{name}"}}"#): {".": {}, "f:name": {}}}}});
    let live = widget(json!([{"name": "old"}, {"name": "foreign"}]));
    let live = managed(live, &[("ci", "Apply", owns("old")), ("operator", "Update", owns("foreign"))]);
    let found = result(&widget(json!([])), &live, "");
    assert_eq!(each(&found["changes"], "field"), ["spec.parts[name=old]"]);
    assert_eq!(each(&found["caveats"], "code"), ["no-schema"]);
}

#[test]
fn what_a_template_leaves_blank_is_no_drift() {
    let pod = |secrets: Value, arguments: Value| {
        let spec = json!({"imagePullSecrets": secrets, "containers": [{"name": "app", "args": arguments}]});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "shop"}, "spec": spec})
    };
    let found = result(&pod(json!([{"name": ""}]), json!([null])), &pod(json!([{}]), json!([""])), "");
    assert_eq!(found["changes"], json!([]));
}

#[test]
fn long_text_is_compared_by_line_and_stays_text() {
    let file = |middle: &str| {
        config_map(json!({"app.conf": format!("{}{middle}\n{}", "a\n".repeat(20), "z\n".repeat(20))}))
    };
    let text = diff(&file("\u{1b}[31mnew"), &file("old"), "").stdout;
    assert!(text.contains("    - old\n    + \\u{1b}[31mnew\n") && text.lines().count() < 16, "{text}");
}

#[test]
fn fields_of_any_type_are_compared_without_a_trap() {
    let policy = rollguard::Policy::new().unwrap();
    let odd = [json!(null), json!(i64::MIN), json!("x"), json!([null, [1], {}]), json!({"0": {"name": []}})];
    let fields =
        ["template", "ports", "selector", "clusterIPs", "containers", "resources", "volumeClaimTemplates"];
    for (api_version, kind) in
        [("v1", "Service"), ("v1", "Pod"), ("apps/v1", "StatefulSet"), ("batch/v1", "Job")]
    {
        let object = |value: &Value| {
            let spec: Value = fields.iter().map(|field| (*field, value.clone())).collect();
            let metadata = json!({"name": "odd", "labels": value, "managedFields": [{"operation": "Apply", "fieldsV1": value}]});
            json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
        };
        for (desired, live) in odd.iter().flat_map(|a| odd.iter().map(move |b| (a, b))) {
            let (mut desired, live) = (object(desired), Some(object(live).to_string()));
            desired["metadata"]["managedFields"].take();
            let check = rollguard::validate::Request {
                previous: live.clone(),
                ..rollguard::validate::Request::new(desired.to_string())
            };
            assert!(policy.check(&check).is_ok(), "{desired} over {live:?}");
            assert!(
                policy.diff(&rollguard::drift::Request::new(desired.to_string(), live)).is_ok(),
                "{desired}"
            );
        }
    }
}
