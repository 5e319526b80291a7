//! Shapes of input in which cost could outgrow size. Each runs at one size and at ten times that.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use policies_tests::Sandbox;
use policies_tests::samples::{rollout, service};
use serde_json::{Value, json};

fn each(count: usize, text: impl Fn(&str) -> String) -> String {
    (0..count).map(|number| text(&format!("app-{number}")) + "\n---\n").collect()
}

fn items(count: usize, item: impl Fn(&str) -> Value) -> Value {
    (0..count).map(|number| item(&format!("app-{number}"))).collect()
}

fn routed(count: usize, router: &str) -> String {
    let routing = format!(
        "stableService: NAME-stable\n      canaryService: NAME-canary\n      trafficRouting: {router}"
    );
    let services = ["stable", "canary"].map(|side| service("NAME").replace("web", &format!("NAME-{side}")));
    let app =
        [rollout("20").replace("checkout", "NAME").replace("# Go slowly.", &routing), services.join("---\n")];
    each(count, |name| app.join("---\n").replace("NAME", name))
}

fn shared_virtual_service(count: usize) -> String {
    let route = |name: &str| {
        let to = |side, weight| json!({"destination": {"host": format!("{name}-{side}")}, "weight": weight});
        json!({"name": name, "match": [{"uri": {"prefix": format!("/{name}/")}}], "route": [to("stable", 100), to("canary", 0)]})
    };
    let spec = json!({"hosts": ["shop.example.com"], "http": items(count, route)});
    let edge = json!({"apiVersion": "networking.istio.io/v1", "kind": "VirtualService", "metadata": {"name": "edge"}, "spec": spec});
    routed(count, "{istio: {virtualService: {name: edge, routes: [NAME]}}}") + &edge.to_string()
}

fn shared_ingress(count: usize) -> String {
    let path = |name: &str| {
        let backend = json!({"service": {"name": format!("{name}-stable"), "port": {"number": 80}}});
        json!({"path": format!("/{name}"), "pathType": "Prefix", "backend": backend})
    };
    let spec = json!({"ingressClassName": "nginx", "rules": [{"host": "shop.example.com", "http": {"paths": items(count, path)}}]});
    let edge = json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": {"name": "edge"}, "spec": spec});
    routed(count, "{nginx: {stableIngress: edge}}") + &edge.to_string()
}

/// In each Rollout one repair is safe and one is not.
fn repairs(count: usize) -> String {
    let faulty = rollout("&weight '20'\n        - setWeight: *weight").replace("5m", "1d");
    each(count, |name| faulty.replace("checkout", name))
}

fn pods(count: usize) -> String {
    let line = |second: usize, object: Value| {
        format!(
            "{}\n",
            json!({"time": format!("2026-03-02T09:{:02}:{:02}Z", second / 60, second % 60), "object": object})
        )
    };
    let labels = json!({"app": "web"});
    let spec = json!({"replicas": count, "selector": {"matchLabels": labels}});
    let workload =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec});
    let pod = |number| {
        let owner =
            json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-1", "controller": true});
        let metadata = json!({"name": format!("web-1-{number}"), "labels": {"app": "web", "pod-template-hash": "1"}, "ownerReferences": [owner]});
        line(number, json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata}))
    };
    line(0, workload) + &String::from_iter((0..count).map(pod))
}

fn growth(criterion: &mut Criterion) {
    for (name, input, args) in [
        ("one VirtualService", shared_virtual_service as fn(usize) -> String, "check input -n shop"),
        ("one Ingress", shared_ingress, "check input -n shop"),
        ("patches for one VirtualService", shared_virtual_service, "weights input --set 30 --patch"),
        ("repairs", repairs, "check input --fix --diff"),
        ("pods", pods, "progress input"),
    ] {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10);
        for count in [100, 1000] {
            let sandbox = Sandbox::with(&[("input", &input(count))]);
            let id = BenchmarkId::from_parameter(count);
            group.bench_function(id, |bencher| bencher.iter(|| assert!(sandbox.run(args).code < 2)));
        }
    }
}

criterion_group!(benches, growth);
criterion_main!(benches);
