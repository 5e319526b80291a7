//! What a phase makes of the objects that earlier ones, or other tools, have left.

use rollguard::Policy;
use serde_json::{Value, json};

use super::{app, ask, deployment, object, route, web};

/// The live objects after a phase.
fn after(phase: &str, mut live: Vec<Value>) -> Vec<Value> {
    for action in ask(&Policy::new().unwrap(), phase, &app(4, web(), 2), &live).unwrap().actions {
        let id = &action.object;
        if action.verb != "wait" {
            live.retain(|it| it["kind"] != id.kind.as_str() || it["metadata"]["name"] != id.name.as_str());
        }
        live.extend(action.manifest.map(|text| serde_json::from_str::<Value>(&text).unwrap()));
    }
    live
}

fn refusal(phase: &str, live: &[Value]) -> String {
    ask(&Policy::new().unwrap(), phase, &app(4, web(), 2), live).unwrap_err().to_string()
}

fn find<'a>(live: &'a mut [Value], kind: &str, name: &str) -> &'a mut Value {
    live.iter_mut().find(|it| it["kind"] == kind && it["metadata"]["name"] == name).unwrap()
}

fn virtual_service(route: Value) -> Value {
    let spec = json!({"hosts": ["shop.example.com"], "http": [{"route": route}]});
    object("networking.istio.io/v1", "VirtualService", "edge", spec)
}

#[test]
fn the_router_is_remembered_and_status_reads_its_share() {
    let routes = [
        route(json!([{"name": "web", "port": 80}])),
        virtual_service(json!([{"destination": {"host": "web"}}])),
    ];
    for (router, routes) in
        ["smi", "gateway", "istio"].into_iter().flat_map(|it| [(it, &[][..]), (it, &routes)])
    {
        let live =
            after(&format!("deploy percentage=10 router={router}"), [&app(4, web(), 1), routes].concat());
        let live = after("deploy percentage=35", live);
        let status = ask(&Policy::new().unwrap(), "status", &app(4, web(), 2), &live).unwrap();
        assert_eq!(
            (status.outcomes[0].canary_percent, status.outcomes[0].canary_replicas),
            (35.0, 2),
            "{router}"
        );
        assert!(status.notes[0].contains(router) && status.actions.is_empty(), "{status:?}");
        assert_eq!(after("reject", live).len(), 2 + routes.len(), "{router}");
    }
}

#[test]
fn istio_gets_its_destination_back() {
    let to = |host: &str| json!({"host": format!("{host}.shop.svc.cluster.local"), "port": {"number": 80}});
    let mut stable = json!({"destination": to("web"), "weight": 100});
    stable["destination"]["subset"] = json!("v1");
    let mut edge = virtual_service(json!([stable]));
    edge["metadata"]["namespace"] = json!("shop");
    let mut live = after("deploy percentage=20 router=istio", [app(4, web(), 1), vec![edge]].concat());
    let route = |live: &mut [Value]| find(live, "VirtualService", "edge")["spec"]["http"][0]["route"].clone();
    assert_eq!(route(&mut live)[0]["weight"], 80);
    assert_eq!(route(&mut live)[1], json!({"destination": to("web-canary"), "weight": 20}));
    assert_eq!(route(&mut after("promote", live)), json!([stable]));
}

#[test]
fn an_unhealthy_canary_is_promoted_only_by_force() {
    let mut live = after("deploy percentage=50", app(4, web(), 1));
    find(&mut live, "Deployment", "web-canary")["status"] =
        json!({"replicas": 4, "updatedReplicas": 4, "availableReplicas": 3});
    assert!(refusal("promote", &live).contains("3 of its 4 pods are available"));
    assert_eq!(ask(&Policy::new().unwrap(), "status", &app(4, web(), 2), &live).unwrap().actions.len(), 1);
    assert_eq!(after("promote promote-unhealthy=true", live.clone()).len(), 2);
    find(&mut live, "Deployment", "web-canary")["status"]["availableReplicas"] = json!(4);
    assert_eq!(after("promote", live).len(), 2);
}

#[test]
fn every_phase_refuses_what_azure_left() {
    let left = |name, version| deployment(name, 4, json!({"app": "web", "workflow/version": version}), 1);
    let beside_a_plain_one = [app(4, web(), 1), vec![left("web-canary", "canary")]].concat();
    for live in [vec![left("web-stable", "stable")], beside_a_plain_one] {
        for phase in ["deploy percentage=10", "status", "promote", "reject"] {
            assert!(refusal(phase, &live).contains("To take over"), "{phase}");
        }
    }
}

#[test]
fn a_traffic_split_has_a_version_that_is_served() {
    let deploy = "deploy percentage=10 router=smi served-splits=";
    let mut live = after(&format!("{deploy}v1alpha1,v1alpha2"), app(4, web(), 1));
    assert_eq!(find(&mut live, "TrafficSplit", "web-canary")["apiVersion"], "split.smi-spec.io/v1alpha2");
    assert!(refusal(&format!("{deploy}none"), &app(4, web(), 1)).contains("serves no TrafficSplit"));
    assert!(
        refusal(&format!("{deploy}v1alpha2 smi-version=v1alpha4"), &app(4, web(), 1)).contains("v1alpha2")
    );
}
