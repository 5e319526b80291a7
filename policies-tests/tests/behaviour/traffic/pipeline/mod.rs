//! The `canary` commands.

mod model;
mod under_way;

use rollguard::traffic::Procedure;
use rollguard::{Error, Policy, Setting};
use serde_json::{Value, json};

use self::model::Model;
use super::{command, object, texts};

fn deployment(name: &str, replicas: u32, selector: Value, version: u32) -> Value {
    let template = json!({"metadata": {"labels": selector}, "spec": {"containers": [{"image": format!("web:{version}")}]}});
    object(
        "apps/v1",
        "Deployment",
        name,
        json!({"replicas": replicas, "selector": {"matchLabels": selector}, "template": template}),
    )
}

fn service(name: &str, selector: Value) -> Value {
    object("v1", "Service", name, json!({"selector": selector, "ports": [{"port": 80, "nodePort": 30080}]}))
}

fn route(backends: Value) -> Value {
    object("gateway.networking.k8s.io/v1", "HTTPRoute", "site", json!({"rules": [{"backendRefs": backends}]}))
}

fn app(replicas: u32, selector: Value, version: u32) -> Vec<Value> {
    vec![deployment("web", replicas, selector.clone(), version), service("web", selector)]
}

fn web() -> Value {
    json!({"app": "web"})
}

/// `phase` is followed by settings, as in `deploy percentage=25`.
fn ask(policy: &Policy, phase: &str, manifests: &[Value], live: &[Value]) -> Result<Procedure, Error> {
    let mut words = phase.split_whitespace();
    let phase = words.next().unwrap();
    let settings: Vec<_> = words
        .filter_map(|word| word.split_once('='))
        .map(|(name, value)| Setting::new(name, value))
        .collect();
    policy.canary(phase, &texts(manifests), &texts(live), &settings)
}

#[test]
fn any_order_of_phases_keeps_every_promise() {
    let (policy, mut random) = (Policy::new().unwrap(), fastrand::Rng::with_seed(3));
    for _ in 0..40 {
        let replicas = random.u32(1..=12);
        let routes = Vec::from_iter(random.bool().then(|| route(json!([{"name": "web", "port": 80}]))));
        let manifests = [app(replicas, web(), 2), routes.clone()].concat();
        let mut model = match random.u8(..3) {
            0 => Model::default(),
            1 => Model::running(&[app(replicas, web(), 1), routes].concat()),
            _ => Model::running(
                &[app(replicas, json!({"app": "web", "version": "stable"}), 1), routes].concat(),
            ),
        };
        for _ in 0..8 {
            let (router, baseline) = (random.choice(["pods", "smi", "gateway"]).unwrap(), random.bool());
            let percentage = random.u32(1..=if baseline { 50 } else { 100 });
            let deploy = format!("deploy percentage={percentage} router={router} baseline={baseline}");
            let was_empty = model.objects().is_empty();
            let phase = if was_empty {
                &deploy
            } else {
                random.choice([&deploy, &deploy, "promote", "reject"]).unwrap()
            };
            let procedure = ask(&policy, phase, &manifests, &model.objects()).unwrap();
            model.carry_out(&procedure);

            let (outcome, real) =
                (&procedure.outcomes[0], model.shares().get("web-canary").copied().unwrap_or(0.0));
            assert!(
                (real - outcome.canary_percent).abs() < 1e-9,
                "{phase}: the canary gets {real}: {outcome:?}"
            );
            if phase == deploy && !was_empty {
                assert!(
                    outcome.canary_replicas > 0
                        && (router == "pods" || outcome.canary_percent == f64::from(percentage))
                );
            } else {
                assert_eq!(
                    model.names(),
                    Model::running(&manifests).names(),
                    "{phase} left something behind"
                );
            }
        }
    }
}

#[test]
fn promotion_keeps_a_selector_that_something_else_chose() {
    let theirs = json!({"app": "web", "version": "stable"});
    let mut model = Model::running(&app(2, theirs.clone(), 1));
    model.carry_out(&ask(&Policy::new().unwrap(), "promote", &app(2, web(), 2), &model.objects()).unwrap());
    assert_eq!(*model.get("Deployment", "web"), deployment("web", 2, theirs, 2));
}

#[test]
fn other_backends_of_a_route_keep_their_proportion() {
    let policy = Policy::new().unwrap();
    let backends = json!([{"name": "web", "port": 80, "weight": 3}, {"name": "legacy", "port": 80}]);
    let legacy = [
        deployment("legacy", 1, json!({"app": "legacy"}), 1),
        service("legacy", json!({"app": "legacy"})),
        route(backends),
    ];
    let mut model = Model::running(&[&app(4, web(), 1)[..], &legacy].concat());
    for (phase, stable) in [
        ("deploy percentage=20 router=gateway", 60.0),
        ("deploy percentage=40 router=gateway", 45.0),
        ("reject", 75.0),
    ] {
        model.carry_out(&ask(&policy, phase, &app(4, web(), 2), &model.objects()).unwrap());
        assert_eq!((model.shares()["web"], model.shares()["legacy"]), (stable, 25.0), "{phase}");
    }
}

#[test]
fn a_smaller_canary_loses_its_traffic_before_its_pods() {
    let (policy, mut model) = (Policy::new().unwrap(), Model::running(&app(10, web(), 1)));
    model.carry_out(
        &ask(&policy, "deploy percentage=50 router=smi", &app(10, web(), 2), &model.objects()).unwrap(),
    );
    let procedure =
        ask(&policy, "deploy percentage=10 router=smi", &app(10, web(), 2), &model.objects()).unwrap();
    let manifests = procedure
        .actions
        .iter()
        .filter_map(|action| serde_json::from_str::<Value>(action.manifest.as_ref()?).ok());
    let order: Value = manifests
        .filter(|object| object["kind"] != "Service")
        .map(|object| json!([object["kind"], object["spec"]["replicas"]]))
        .collect();
    assert_eq!(order, json!([["Deployment", 5], ["TrafficSplit", null], ["Deployment", 1]]));
}

#[test]
fn a_live_config_map_waits_for_promotion_and_a_secret_is_never_printed() {
    let data = |kind, name, value| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "data": {"key": value}});
    let others = vec![
        data("ConfigMap", "shared", "changed"),
        data("ConfigMap", "new", "added"),
        data("Secret", "token", "hunter2"),
    ];
    let (manifests, live) = (
        [app(2, web(), 2), others].concat(),
        [app(2, web(), 1), vec![data("ConfigMap", "shared", "old")]].concat(),
    );
    for (phase, expected) in
        [("deploy percentage=25", [false, true, false]), ("promote", [true, true, false])]
    {
        let printed =
            format!("{:?}", ask(&Policy::new().unwrap(), phase, &manifests, &live).unwrap().actions);
        assert_eq!(["changed", "added", "hunter2"].map(|value| printed.contains(value)), expected, "{phase}");
    }
}

#[test]
fn what_would_not_be_safe_is_refused() {
    let policy = Policy::new().unwrap();
    let live = |extra: Value| [app(2, web(), 1), vec![extra]].concat();
    let mut labelled = app(2, web(), 1);
    labelled[0]["spec"]["template"]["metadata"]["labels"]["tier"] = json!("front");
    labelled.push(service("front", json!({"tier": "front"})));
    let rival = object("split.smi-spec.io/v1alpha4", "TrafficSplit", "theirs", json!({"service": "web"}));
    for (phase, live, cause) in [
        ("deploy percentage=25", live(deployment("web-canary", 1, web(), 1)), "rollguard did not make"),
        ("deploy percentage=25 router=smi", live(rival), "already splits Service `web`"),
        ("deploy percentage=25", app(0, web(), 1), "no replicas to take the rest"),
        ("deploy percentage=0", app(2, web(), 1), "cannot be 0"),
        ("deploy percentage=60 baseline=true", app(2, web(), 1), "cannot pass 50"),
        ("deploy percentage=25 canary-replicas=0", app(2, web(), 1), "at least one replica"),
        ("promote", labelled, "Service `front` would have no pods"),
        ("finish", app(2, web(), 1), "is not a phase"),
    ] {
        let refusal = ask(&policy, phase, &app(2, web(), 2), &live).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{phase}: {refusal}");
    }
}

#[test]
fn the_live_state_is_required_but_may_be_empty() {
    let deploy = |flags| {
        command(
            &format!("canary deploy examples/traffic/web-v2.yaml --percentage 25 --format json {flags}"),
            &[],
        )
    };
    assert_eq!(deploy("").code, 2);
    assert_eq!(deploy("--live -").json()["actions"][0]["object"]["name"], "web");
}

#[test]
fn as_yaml_and_as_a_script() {
    let files = "examples/traffic/web-v2.yaml --live examples/traffic/web-v1.yaml";
    let deploy = |flags| command(&format!("canary deploy {files} --percentage 25 {flags}"), &[]).stdout;
    insta::assert_snapshot!(
        [deploy(""), deploy("--router gateway --namespace shop --format shell")].join("\n")
    );
}

#[test]
fn a_refusal_names_the_file_of_the_version_at_fault() {
    let text = |replicas: Value| {
        let mut objects = app(2, web(), 1);
        objects[0]["spec"]["replicas"] = replicas;
        texts(&objects).concat()
    };
    let refusal = |phase: &str, desired: Value, live: Value| {
        let sandbox =
            policies_tests::Sandbox::with(&[("new.json", &text(desired)), ("live.json", &text(live))]);
        sandbox.run(&format!("canary {phase} new.json --live live.json")).stderr
    };
    assert!(refusal("deploy --percentage 25", json!(2), json!(0)).starts_with("error: live.json:1:"));
    assert!(refusal("promote", json!("2"), json!(2)).starts_with("error: new.json:1:"));
}
