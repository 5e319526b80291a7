//! Runs the built module under the waPC host that Kubewarden uses. See `scripts/test-integrations`.

use std::sync::LazyLock;

use serde_json::{Value, json};
use wapc::WapcHost;
use wasmtime_provider::{WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

static MODULE: LazyLock<WasmtimeEngineProviderPre> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/kubewarden/rollguard.wasm");
    let module = std::fs::read(path).expect("run scripts/build-kubewarden first");
    WasmtimeEngineProviderBuilder::new().module_bytes(&module).build_pre().unwrap()
});

fn try_call(function: &str, payload: &Value) -> Result<Value, wapc::errors::Error> {
    let host = WapcHost::new(Box::new(MODULE.rehydrate(None).unwrap()), None).unwrap();
    Ok(serde_json::from_slice(&host.call(function, payload.to_string().as_bytes())?).unwrap())
}

fn validate(request: Value) -> Value {
    try_call("validate", &json!({"request": request, "settings": {}})).unwrap()
}

fn virtual_service(canary_weight: i64) -> Value {
    json!({
        "apiVersion": "networking.istio.io/v1", "kind": "VirtualService", "metadata": {"name": "checkout"},
        "spec": {"hosts": ["checkout"], "http": [{"route": [
            {"destination": {"host": "checkout-stable"}, "weight": 100},
            {"destination": {"host": "checkout-canary"}, "weight": canary_weight},
        ]}]},
    })
}

#[test]
fn speaks_the_first_protocol() {
    assert_eq!(try_call("protocol_version", &Value::Null).unwrap(), "v1");
}

#[test]
fn denies_a_negative_weight_and_accepts_a_sound_one() {
    let denied = validate(json!({"operation": "CREATE", "object": virtual_service(-25)}));
    assert_eq!(denied["accepted"], false);
    assert!(denied["message"].as_str().unwrap().starts_with("weight/out-of-range: "), "{denied}");
    assert_eq!(
        validate(json!({"operation": "CREATE", "object": virtual_service(0)})),
        json!({"accepted": true})
    );
}

#[test]
fn denies_an_update_only_for_a_new_fault() {
    let update = |old| json!({"operation": "UPDATE", "object": virtual_service(-25), "oldObject": virtual_service(old)});
    assert_eq!(validate(update(0))["accepted"], false);
    let inherited = validate(update(-25));
    assert_eq!(inherited["accepted"], true);
    assert!(inherited["warnings"].to_string().contains("weight/out-of-range"), "{inherited}");
}

#[test]
fn denies_one_more_fault_among_many() {
    let faulty = |count: usize| {
        let mut object = virtual_service(-25);
        object["spec"]["http"] = vec![object["spec"]["http"][0].take(); count].into();
        object
    };
    let update = |count| json!({"operation": "UPDATE", "object": faulty(count), "oldObject": faulty(150)});
    assert_eq!(validate(update(150))["accepted"], true);
    assert_eq!(validate(update(151))["accepted"], false);
}

#[test]
fn never_denies_a_delete_or_a_status_write() {
    let (faulty, mut finalizing) = (virtual_service(-25), virtual_service(-25));
    finalizing["metadata"]["deletionTimestamp"] = "2026-03-02T09:00:00Z".into();
    for request in [
        json!({"operation": "DELETE", "object": null, "oldObject": faulty}),
        json!({"operation": "UPDATE", "subResource": "status", "object": faulty, "oldObject": virtual_service(0)}),
        json!({"operation": "UPDATE", "object": finalizing, "oldObject": virtual_service(0)}),
    ] {
        assert_eq!(validate(request.clone())["accepted"], true, "{request}");
    }
}

#[test]
fn settings_are_verified_and_obeyed() {
    let is_valid = |settings| try_call("validate_settings", &settings).unwrap()["valid"] == true;
    assert!(is_valid(Value::Null) && is_valid(json!({})));
    assert!(is_valid(json!({"argoVersion": "1.8", "ignore": ["istio", "weight/out-of-range"]})));
    assert!(!is_valid(json!({"argoVersion": "latest"})));
    assert!(!is_valid(json!({"ignore": ["wieght"]})));
    assert!(!is_valid(json!({"argo": "1.8"})));

    let payload = json!({"request": {"object": virtual_service(-25)}, "settings": {"ignore": ["weight"]}});
    assert_eq!(try_call("validate", &payload).unwrap()["accepted"], true);
}

#[test]
fn a_request_with_no_object_is_a_failed_evaluation() {
    let error = try_call("validate", &json!({"request": {"operation": "CREATE"}})).unwrap_err();
    assert!(error.to_string().contains("no `object`"), "{error}");
}
