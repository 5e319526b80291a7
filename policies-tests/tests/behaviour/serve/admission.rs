//! What the webhook denies, and what it only warns of.

use serde_json::{Value, json};

use policies_tests::serve::objects::*;
use policies_tests::serve::{Server, create, saved, update};

#[track_caller]
fn assert_denied(response: &Value, rule: &str) {
    assert_eq!(
        (&response["allowed"], &response["status"]["code"]),
        (&json!(false), &json!(403)),
        "{response}"
    );
    assert!(response["status"]["message"].as_str().unwrap().contains(rule), "{response}");
}

#[track_caller]
fn assert_warned(response: &Value, rule: &str) {
    assert_eq!(response["allowed"], true, "{response}");
    assert!(response["warnings"].to_string().contains(rule), "{response}");
}

#[track_caller]
fn assert_silent(response: &Value) {
    assert_eq!(*response, json!({"uid": "7d1c", "allowed": true}));
}

fn with_live(flags: &str, objects: impl IntoIterator<Item = Value>) -> Server {
    let live = saved(objects);
    Server::start(&format!("{flags} --live={}", live.path().display()))
}

#[test]
fn denies_what_the_object_alone_proves() {
    for server in [Server::start(""), with_live("", release())] {
        assert_denied(&server.admit(create(route(-25))), BAD_WEIGHT);
        assert_denied(&server.admit(create(rollout(&[120]))), BAD_STEP);
        for object in release() {
            assert_silent(&server.admit(create(object)));
        }
    }
}

#[test]
fn enforce_none_only_warns() {
    assert_warned(&Server::start("--enforce=none").admit(create(route(-25))), BAD_WEIGHT);
}

#[test]
fn a_fault_across_objects_is_a_warning_from_either_side() {
    let [sound_rollout, stable, canary, route] = release();
    let server = with_live("", release());
    let response = server.admit(update(stable.clone(), stray_service()));
    assert_warned(&response, BAD_SELECTOR);

    let server = with_live("", [sound_rollout.clone(), stray_service(), canary, route]);
    assert_warned(&server.admit(create(sound_rollout)), BAD_SELECTOR);
    assert_silent(&server.admit(update(stray_service(), stable)));
}

#[test]
fn a_route_is_judged_against_the_rollout_that_uses_it() {
    let mut renamed = route(0);
    renamed["spec"]["http"][0]["name"] = "main".into();
    assert_warned(&with_live("", release()).admit(update(route(0), renamed)), "primary");
}

#[test]
fn objects_of_another_namespace_play_no_part() {
    let mut request = create(stray_service());
    request["namespace"] = "blog".into();
    assert_silent(&with_live("--enforce=all", release()).admit(request));
}

#[test]
fn enforce_all_denies_the_write_that_causes_a_fault_and_no_other() {
    let [rollout, stable, canary, route] = release();
    assert_denied(
        &with_live("--enforce=all", release()).admit(update(stable, stray_service())),
        BAD_SELECTOR,
    );

    let broken = with_live("--enforce=all", [rollout.clone(), stray_service(), canary, route.clone()]);
    assert_denied(&broken.admit(create(rollout.clone())), BAD_SELECTOR);
    assert_warned(&broken.admit(update(rollout.clone(), rollout)), BAD_SELECTOR);
    assert_warned(&broken.admit(update(stray_service(), stray_service())), BAD_SELECTOR);
    assert_silent(&broken.admit(update(route.clone(), route)));
}

#[test]
fn a_required_reference_is_a_fault_across_objects() {
    let request = || create(rollout(&[20]));
    assert_silent(&Server::start("--require-references").admit(request()));
    assert_warned(&with_live("--require-references", [route(0)]).admit(request()), "reference/not-found");
    let strict = with_live("--require-references --enforce=all", [route(0)]);
    assert_denied(&strict.admit(request()), "reference/not-found");
}

#[test]
fn an_update_is_denied_only_for_a_new_fault() {
    let server = Server::start("");
    assert_denied(&server.admit(update(rollout(&[20]), rollout(&[120]))), BAD_STEP);
    assert_warned(&server.admit(update(rollout(&[120]), rollout(&[120]))), BAD_STEP);
    assert_warned(&server.admit(update(rollout(&[120]), rollout(&[10, 120]))), BAD_STEP);

    let response = server.admit(update(rollout(&[130]), rollout(&[120, 130])));
    assert_denied(&response, "120");
    assert!(!response["status"].to_string().contains("130"), "{response}");
}

#[test]
fn deletes_and_status_writes_are_never_denied() {
    let server = Server::start("--enforce=all");
    assert_silent(&server.admit(json!({"operation": "DELETE", "object": null, "oldObject": route(-25)})));

    let mut finalizing = route(-25);
    finalizing["metadata"]["deletionTimestamp"] = "2026-03-02T09:00:00Z".into();
    assert_warned(&server.admit(update(route(0), finalizing)), BAD_WEIGHT);

    let mut reported = rollout(&[20]);
    reported["status"] =
        json!({"canary": {"weights": {"canary": {"weight": -25}, "stable": {"weight": 125}}}});
    let mut request = update(rollout(&[20]), reported);
    assert_warned(&server.admit(request.clone()), BAD_WEIGHT);
    request["subResource"] = "status".into();
    assert_warned(&server.admit(request), BAD_WEIGHT);
}

#[test]
fn a_scale_is_judged_as_its_workload_and_never_denied() {
    let scale = |replicas: i64| {
        json!({
            "operation": "UPDATE", "namespace": "shop", "subResource": "scale",
            "resource": {"group": "argoproj.io", "version": "v1alpha1", "resource": "rollouts"},
            "object": {
                "apiVersion": "autoscaling/v1", "kind": "Scale",
                "metadata": {"name": "checkout", "namespace": "shop"}, "spec": {"replicas": replicas},
            },
        })
    };
    let server = with_live("--enforce=all", release());
    assert_silent(&server.admit(scale(20)));
    assert_warned(&server.admit(scale(-1)), "/spec/replicas");
    assert_silent(&Server::start("").admit(scale(-1)));
}

#[test]
fn warnings_stay_within_the_limits_of_the_api_server() {
    let mut faulty = rollout(&Vec::from_iter(101..200));
    faulty["spec"]["strategy"]["canary"]["steps"][1]["pause"]["duration"] = "\u{1b}[2J\né".repeat(200).into();
    let response = Server::start("--enforce=none").admit(create(faulty));
    let warnings: Vec<String> = serde_json::from_value(response["warnings"].clone()).unwrap();
    let lengths = || warnings.iter().map(|warning| warning.chars().count());
    assert!(lengths().max() <= Some(256) && lengths().sum::<usize>() <= 4096, "{warnings:#?}");
    assert!(!warnings.concat().contains(char::is_control), "{warnings:#?}");
    assert!(warnings.last().unwrap().contains(" more; "), "{warnings:#?}");
}

#[test]
fn a_dry_run_is_decided_alike_and_counted_apart() {
    let server = Server::start("");
    let mut request = create(route(-25));
    request["dryRun"] = true.into();
    assert_denied(&server.admit(request), BAD_WEIGHT);
    let series = |dry_run| {
        format!(r#"rollguard_decisions_total{{route="validate",decision="denied",dry_run="{dry_run}"}}"#)
    };
    assert_eq!((server.metric(&series(true)), server.metric(&series(false))), (Some(1.0), None));
}

#[test]
fn metrics_and_logs_name_the_rule_and_quote_no_field() {
    let server = Server::start("--log-level=debug");
    assert_eq!(server.post("/validate", &json!({"request": "hunter2"})).status, 400);
    let mut request = create(route(-25));
    request["object"]["spec"]["http"][0]["route"][1]["destination"]["host"] = "hunter2".into();
    request["userInfo"] = json!({"extra": {"token": ["hunter2"]}});
    server.admit(request);

    assert_eq!(
        server.metric(&format!(r#"rollguard_findings_total{{rule="{BAD_WEIGHT}",decision="denied"}}"#)),
        Some(1.0)
    );
    assert_eq!(server.metric(r#"rollguard_decision_duration_seconds_count{route="validate"}"#), Some(1.0));
    assert_eq!(server.metric(r#"rollguard_refused_requests_total{status="400"}"#), Some(1.0));
    let log = server.log_with("denied");
    assert!(!log.contains("hunter2"), "{log}");
    let line: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    assert_eq!(
        [&line["object"], &line["rules"], &line["uid"]],
        ["VirtualService shop/checkout", BAD_WEIGHT, "7d1c"]
    );
}

#[test]
fn an_update_is_denied_for_one_more_fault_among_many() {
    let faulty = |count: i64| rollout(&Vec::from_iter(1000..1000 + count));
    let server = Server::start("");
    assert_denied(&server.admit(update(faulty(150), faulty(151))), BAD_STEP);
    assert_warned(&server.admit(update(faulty(150), faulty(150))), BAD_STEP);
}

#[test]
fn the_config_sets_what_denies() {
    let config = "[severity]\n'weight/*' = 'warning'\n[[ignore]]\nrules = ['rollout/*']\n";
    let sandbox = policies_tests::Sandbox::with(&[("rollguard.toml", config)]);
    let server = Server::start(&format!("--config={}", sandbox.path().join("rollguard.toml").display()));
    assert_warned(&server.admit(create(route(-25))), BAD_WEIGHT);
    assert_silent(&server.admit(create(rollout(&[120]))));
}
