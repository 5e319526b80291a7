//! The routes for policy engines, against their protocols.

use serde_json::{Value, json};

use policies_tests::serve::objects::*;
use policies_tests::serve::{Server, create, review, update};

#[test]
fn check_judges_objects_together() {
    let server = Server::start("");
    let sound = server.post("/v1/check", &json!({"objects": release()})).json();
    assert_eq!(sound, json!({"allowed": true, "denials": [], "warnings": [], "findings": []}));

    let reply = server.post("/v1/check", &json!({"objects": [rollout(&[20]), stray_service()]}));
    let answer = reply.json();
    assert_eq!((reply.status, &answer["allowed"]), (200, &json!(false)), "{answer}");
    assert_eq!([&answer["findings"][0]["rule"], &answer["findings"][0]["severity"]], [BAD_SELECTOR, "error"]);
}

#[test]
fn check_decides_an_admission_request_as_the_webhook_does() {
    let server = Server::start("");
    let allowed = |request| server.post("/v1/check", &review(request)).json()["allowed"].take();
    assert_eq!(allowed(create(route(-25))), false);
    assert_eq!(allowed(update(route(-25), route(-25))), true);
    assert_eq!(allowed(json!({"operation": "DELETE", "oldObject": route(-25)})), true);
}

#[test]
fn a_malformed_body_is_refused_with_its_cause() {
    let server = Server::start("");
    let mut outdated = review(create(route(0)));
    outdated["apiVersion"] = "admission.k8s.io/v1beta1".into();
    for (path, body, cause) in [
        ("/validate", json!(7), "not an AdmissionReview"),
        ("/validate", outdated, "only admission.k8s.io/v1"),
        ("/validate", review(json!({"operation": "CREATE"})), "no `object`"),
        ("/validate", review(create(json!([1]))), "not a map"),
        ("/validate", review(update(json!({"apiVersion": "v1"}), route(0))), "`oldObject`"),
        ("/v1/check", route(0), "either `objects`"),
        ("/v1/check", json!({"objects": [route(0), {"apiVersion": "v1"}]}), "`objects[1]`"),
        ("/v1/gatekeeper", json!({"request": {"keys": [{}]}}), "not a ProviderRequest"),
    ] {
        let reply = server.post(path, &body);
        assert!(reply.status == 400 && reply.json()["error"].as_str().unwrap().contains(cause), "{reply:?}");
    }
    assert_eq!((server.get("/validate").status, server.get("/").status), (405, 404));
    assert_eq!((server.get("/healthz").status, server.get("/readyz").status), (200, 200));
}

pub fn ask_as_gatekeeper(server: &Server, keys: &[String]) -> Value {
    let request = json!({"apiVersion": "externaldata.gatekeeper.sh/v1beta1", "kind": "ProviderRequest", "request": {"keys": keys}});
    let mut answer = server.post("/v1/gatekeeper", &request).json();
    assert_eq!(
        (&answer["apiVersion"], &answer["kind"]),
        (&request["apiVersion"], &json!("ProviderResponse"))
    );
    answer["response"].take()
}

#[test]
fn gatekeeper_gets_an_item_for_each_key() {
    // An audit has no operation.
    let keys =
        [create(route(-25)).to_string(), json!({"object": route(0)}).to_string(), "nginx:1.27".to_owned()];
    let response = ask_as_gatekeeper(&Server::start(""), &keys);
    let items = response["items"].as_array().unwrap();
    assert_eq!(Vec::from_iter(items.iter().map(|item| item["key"].as_str().unwrap())), keys);
    assert!(items[0]["value"]["denials"][0].as_str().unwrap().starts_with(BAD_WEIGHT), "{response}");
    assert_eq!(items[1]["value"]["allowed"], true);
    assert!(items[2]["error"].as_str().unwrap().contains("not an admission request"), "{response}");
    assert_eq!((&response["idempotent"], response.get("systemError")), (&json!(true), None));
}
