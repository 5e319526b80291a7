//! What Argo Rollouts 1.10 does differently, and what is said of it when no release is named.

use rollguard_policy::api::validate::Severity::{self, Error, Note};
use rollguard_policy::api::{Setting, admission as api};
use rollguard_policy::{admission, controllers, traffic, upgrade};
use serde_json::{Value, json};

use crate::{object, request, rollout, setting, severities};

const TOO_NEW: &str = "rollout/field-too-new";

/// Under the default, 1.9 and 1.10.
fn by_release(rule: &str, objects: &[Value]) -> [Option<Severity>; 3] {
    ["", "1.9", "1.10"].map(|version| severities(rule, objects, version).pop())
}

fn template(provider: Value, condition: &str) -> Value {
    let metric = json!({"name": "m", "successCondition": condition, "provider": provider});
    object("argoproj.io/v1alpha1", "AnalysisTemplate", "t", json!({"metrics": [metric]}))
}

fn datadog(timeout: &str) -> Value {
    template(json!({"datadog": {"query": "sum:errors{*}", "requestTimeout": timeout}}), "result < 1")
}

fn prometheus(condition: &str) -> Value {
    template(json!({"prometheus": {"address": "http://prometheus", "query": "up{app='web'}"}}), condition)
}

fn routed(routing: Value, more: Value) -> Value {
    let mut canary = json!({"stableService": "stable", "canaryService": "canary", "trafficRouting": routing});
    canary.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    rollout(canary)
}

/// A Rollout that refers to a VirtualService as `written`, and one called `name`.
fn istio(written: &str, name: &str) -> Vec<Value> {
    let side = |host, weight| json!({"destination": {"host": host}, "weight": weight});
    let http = json!([{"name": "main", "route": [side("stable", 100), side("canary", 0)]}]);
    vec![
        routed(json!({"istio": {"virtualService": {"name": written, "routes": ["main"]}}}), json!({})),
        object("networking.istio.io/v1", "VirtualService", name, json!({"http": http})),
    ]
}

fn admit(object: &Value, settings: &[Setting]) -> api::Verdict {
    admission::review(&api::Request {
        operation: "CREATE".to_owned(),
        subresource: String::new(),
        object: Some(object.to_string()),
        old_object: None,
        others: Vec::new(),
        scenes: Vec::new(),
        opinions: Vec::new(),
        settings: settings.to_vec(),
    })
    .unwrap()
}

#[test]
fn what_only_the_newest_accepts_is_an_error_only_under_a_named_older_release() {
    let plugin = json!({"plugins": {"example/router": {}}, "managedRoutes": [{"name": "copy"}]});
    let ping_pong = json!({"pingPong": {"pingService": "ping", "pongService": "pong"}});
    let mirror = json!({"steps": [{"setMirrorRoute": {"name": "copy"}}]});
    for (rule, objects) in [
        (TOO_NEW, vec![datadog("30s")]),
        ("routing/unsupported-feature", vec![routed(plugin.clone(), ping_pong)]),
        ("routing/unsupported-feature", vec![routed(plugin, mirror)]),
        ("istio/invalid-settings", istio("web.example.com.shop", "web.example.com")),
        (
            "analysis/invalid-condition",
            vec![prometheus("if len(result) > 0 { result[0] > 1 } else { true }")],
        ),
        ("analysis/invalid-condition", vec![prometheus("0 < result[0] < 2")]),
    ] {
        assert_eq!(by_release(rule, &objects), [Some(Note), Some(Error), None], "{}", objects[0]);
    }
}

#[test]
fn what_an_api_server_has_accepted_is_never_too_new() {
    let mut from_the_future = datadog("10s");
    from_the_future["spec"]["metrics"][0]["provider"]["datadog"]["zone"] = "eu".into();
    for version in ["", "1.9", "1.5"] {
        let verdict = admit(&from_the_future, &[setting("argo-version", version)]);
        assert!(verdict.allowed && verdict.warnings.is_empty(), "{version}: {verdict:?}");
    }
    let mut live = datadog("10s");
    live["metadata"]["uid"] = "1".into();
    assert_eq!(by_release(TOO_NEW, &[live]), [None; 3]);

    assert!(!admit(&datadog("soon"), &[]).allowed);
}

#[test]
fn a_downgrade_brings_an_older_crd_to_a_live_object() {
    let mut live = rollout(json!({"steps": [{"plugin": {"name": "example/gate"}}]}));
    live["metadata"]["uid"] = "1".into();
    let impact = upgrade::judge(&request(&[live], &[setting("argo-version", "1.10")]), "1.7").unwrap();
    assert_eq!(Vec::from_iter(impact.brought.iter().map(|dated| &*dated.finding.rule)), [TOO_NEW]);
}

#[test]
fn a_request_timeout_must_be_positive() {
    for (timeout, is_valid) in [("30s", true), ("500ms", true), ("0s", false), ("-1s", false), ("30", false)]
    {
        let found = severities("analysis/invalid-provider", &[datadog(timeout)], "1.10");
        assert_eq!(found.is_empty(), is_valid, "{timeout}");
    }
}

#[test]
fn a_sample_is_never_a_string() {
    let rule = "analysis/invalid-condition";
    assert_eq!(by_release(rule, &[prometheus(r#"len(result) > 0 && result[0] == "0""#)]), [Some(Error); 3]);
    assert_eq!(by_release(rule, &[prometheus("len(result) > 0 && result[0] == 0")]), [None; 3]);
    let web = template(json!({"web": {"url": "http://checks"}}), r#"result[0] == "0""#);
    assert_eq!(by_release(rule, &[web]), [None; 3]);
}

#[test]
fn a_virtual_services_namespace_follows_the_last_dot() {
    let rule = "istio/invalid-settings";
    for (written, name, expected) in [
        ("web.shop", "web", [None; 3]),
        ("web.shop.cluster.local", "web", [None; 3]),
        ("web.shop.svc.cluster.local", "web", [None, None, Some(Error)]),
        ("web.example.com", "web.example.com", [Some(Error); 3]),
    ] {
        assert_eq!(by_release(rule, &istio(written, name)), expected, "{written}");
    }
    let as_service = request(&istio("web.shop.svc.cluster.local", "web"), &[setting("argo-version", "1.9")]);
    let brought = upgrade::judge(&as_service, "1.10").unwrap().brought;
    assert!(
        brought[0].rejects && brought[0].since == "1.10" && brought[0].finding.help == "write `web.shop`"
    );
}

#[test]
fn a_dotted_virtual_service_is_judged_and_patched() {
    let mut objects = istio("web.example.com.shop", "web.example.com");
    // Only the two Services are missing.
    assert_eq!(severities("reference/not-found", &objects, "1.10").len(), 2);

    let (subject, related) = (objects[0].to_string(), [objects[1].to_string()]);
    let split = traffic::weights(&subject, &related, &[setting("canary-weight", 20)]).unwrap().split;
    let routing = traffic::patches(&subject, &related, &split, &[]).unwrap();
    assert_eq!((routing.patches.len(), routing.skipped), (1, Vec::new()));

    objects[1]["spec"]["http"][0]["name"] = "other".into();
    assert_eq!(severities("routing/route-not-found", &objects, "1.10"), [Error]);
}

#[test]
fn the_least_pods_are_capped_at_the_replicas() {
    let subject =
        routed(json!({"smi": {}}), json!({"minPodsPerReplicaSet": 12, "steps": [{"setWeight": 20}]}));
    let pods = |settings: &[Setting]| {
        let stages = traffic::plan(&subject.to_string(), &[], settings).unwrap().stages;
        let most = stages.iter().map(|stage| stage.canary.pods.max(stage.stable.pods)).max().unwrap();
        (most, traffic::weights(&subject.to_string(), &[], settings).unwrap().stable_replicas)
    };
    assert_eq!(
        ["", "1.9", "1.10"].map(|named| pods(&[setting("argo-version", named)])),
        [(12, 12), (12, 12), (10, 10)]
    );

    let container = json!({"name": "main", "image": "quay.io/argoproj/argo-rollouts:v1.10.2"});
    let controller =
        object("apps/v1", "Deployment", "argo", json!({"template": {"spec": {"containers": [container]}}}));
    let installed = controllers::installed(&[controller.to_string()], &[]).unwrap();
    assert_eq!((pods(&installed.settings), &installed.controllers[0].caveat), ((10, 10), &None));

    let impact = upgrade::judge(&request(&[subject], &[setting("argo-version", "1.9")]), "1.10").unwrap();
    let paths = Vec::from_iter(impact.differences.iter().map(|difference| &*difference.location.path));
    assert_eq!(paths, ["/spec/strategy/canary/minPodsPerReplicaSet"]);
}

#[test]
fn an_upgrade_names_the_analyses_that_run_differently() {
    let analysis = json!({"templates": [{"templateName": "t"}]});
    let subject = routed(json!({"smi": {}}), json!({"scaleDownDelaySeconds": 600, "analysis": analysis}));
    let objects = [subject, template(json!({"job": {"spec": {}}}), "")];
    let impact = upgrade::judge(&request(&objects, &[setting("argo-version", "1.9")]), "1.10").unwrap();
    let paths = Vec::from_iter(impact.differences.iter().map(|difference| &*difference.location.path));
    assert_eq!(paths, ["/spec/metrics/0/provider/job", "/spec/strategy/canary/scaleDownDelaySeconds"]);
}
