//! Versions and plugins, from the controllers' own objects.

use rollguard_policy::api::Setting;
use rollguard_policy::api::controllers::InstalledControllers;
use rollguard_policy::{controllers, validate};
use serde_json::{Value, json};

use crate::{object, request, rollout, setting};

const PLUGIN_RULE: &str = "reference/plugin-not-registered";
const TOO_NEW: &str = "rollout/field-too-new";

fn deployment(namespace: &str, image: &str, args: &[&str]) -> Value {
    let spec =
        json!({"template": {"spec": {"containers": [{"name": "main", "image": image, "args": args}]}}});
    let mut deployment = object("apps/v1", "Deployment", "controller", spec);
    deployment["metadata"]["namespace"] = namespace.into();
    deployment
}

fn argo(namespace: &str, tag: &str, args: &[&str]) -> Value {
    deployment(namespace, &format!("quay.io/argoproj/argo-rollouts:{tag}"), args)
}

fn config(data: Value) -> Value {
    let metadata = json!({"name": "argo-rollouts-config", "namespace": "argo"});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
}

fn installed(objects: &[Value], settings: &[Setting]) -> InstalledControllers {
    controllers::installed(&Vec::from_iter(objects.iter().map(Value::to_string)), settings).unwrap()
}

fn finds(rule: &str, objects: &[Value], settings: &[Setting]) -> bool {
    validate::check(&request(objects, settings)).unwrap().iter().any(|finding| finding.rule == rule)
}

/// Step plugins came in 1.8.
fn with_step_plugin() -> Value {
    rollout(json!({"steps": [{"plugin": {"name": "example/gate"}}]}))
}

#[test]
fn the_version_is_the_images_tag_or_else_the_charts_label() {
    for (image, version) in [
        ("quay.io/argoproj/argo-rollouts:v1.7.1", Some(Some("1.7.1"))),
        ("mirror:5000/argoproj-argo-rollouts:1.8.0-rc1@sha256:0a", Some(Some("1.8.0"))),
        ("mirror:5000/argo-rollouts@sha256:0a", Some(Some("1.6.6"))),
        ("quay.io/argoproj/argo-rollouts:latest", Some(Some("1.6.6"))),
        ("quay.io/argoproj/argo-rollouts:2024.10", Some(None)),
        ("ghcr.io/fluxcd/flagger:1.37.0", Some(Some("1.37.0"))),
        ("quay.io/argoproj/kubectl-argo-rollouts:v1.7.1", None),
        ("ghcr.io/fluxcd/flagger-loadtester:0.35.0", None),
    ] {
        let mut object = deployment("argo", image, &[]);
        object["metadata"]["labels"] = json!({"app.kubernetes.io/version": "v1.6.6"});
        let found = installed(&[object], &[]).controllers;
        assert_eq!(found.first().map(|found| found.version.as_deref()), version, "{image}");
    }
}

#[test]
fn a_rollout_is_judged_for_the_controller_that_serves_it() {
    let all = [
        argo("argo", "v1.9.0", &["--instance-id", "new"]),
        argo("blog", "v1.9.0", &["--namespaced"]),
        argo("shop", "v1.7.2", &["--namespaced"]),
    ];
    let settings = installed(&all, &[]).settings;
    assert!(finds(TOO_NEW, &[with_step_plugin()], &settings));

    let (mut elsewhere, mut labelled) = (with_step_plugin(), with_step_plugin());
    elsewhere["metadata"]["namespace"] = "blog".into();
    labelled["metadata"]["labels"] = json!({"argo-rollouts.argoproj.io/controller-instance-id": "new"});
    assert!(!finds(TOO_NEW, &[elsewhere], &settings) && !finds(TOO_NEW, &[labelled], &settings));

    let stated = [settings, vec![setting("argo-version", "1.8")]].concat();
    assert!(!finds(TOO_NEW, &[with_step_plugin()], &stated));
}

#[test]
fn each_kind_of_plugin_must_be_in_its_own_list() {
    let metric = json!({"name": "m", "provider": {"plugin": {"example/gate": {}}}});
    let template = object("argoproj.io/v1alpha1", "AnalysisTemplate", "t", json!({"metrics": [metric]}));
    let users = [
        ("stepPlugins", with_step_plugin()),
        ("trafficRouterPlugins", rollout(json!({"trafficRouting": {"plugins": {"example/gate": {}}}}))),
        ("metricProviderPlugins", rollout(json!({"analysis": {"templates": [{"templateName": "t"}]}}))),
    ];
    for (listed_in, _) in &users {
        let config = config(json!({*listed_in: r#"[{"name": "example/gate"}]"#}));
        let settings = installed(&[argo("argo", "v1.9.0", &[]), config], &[]).settings;
        for (needed_in, user) in &users {
            let is_missing = finds(PLUGIN_RULE, &[user.clone(), template.clone()], &settings);
            assert_eq!(is_missing, listed_in != needed_in, "in {listed_in}, and needed in {needed_in}");
        }
    }
}

#[test]
fn plugins_that_are_not_known_raise_no_error() {
    let is_missing = |objects: &[Value], settings: &[Setting]| {
        let objects = [&[argo("argo", "v1.9.0", &[])], objects].concat();
        finds(PLUGIN_RULE, &[with_step_plugin()], &installed(&objects, settings).settings)
    };
    assert!(!is_missing(&[], &[]));
    for unreadable in [json!("- name: example/gate"), json!("[1]"), json!(7)] {
        assert!(!is_missing(&[config(json!({"stepPlugins": unreadable}))], &[]), "{unreadable}");
    }
    assert!(is_missing(&[config(Value::Null)], &[]));
    let absent =
        json!([{"group": "", "kind": "ConfigMap", "namespace": "argo", "name": "argo-rollouts-config"}]);
    assert!(is_missing(&[], &[setting("absent-objects", absent)]));
}

#[test]
fn flaggers_own_selector_labels_are_respected() {
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
    let objects = [
        object("flagger.app/v1beta1", "Canary", "web", json!({"targetRef": target})),
        object("apps/v1", "Deployment", "web", json!({"selector": {"matchLabels": {"service": "web"}}})),
    ];
    for (args, is_reported) in [(&[][..], true), (&["-selector-labels=service"], false)] {
        let settings = installed(&[deployment("mesh", "ghcr.io/fluxcd/flagger:1.44.0", args)], &[]).settings;
        assert_eq!(finds("flagger/unsupported-selector", &objects, &settings), is_reported, "{args:?}");
    }
}
