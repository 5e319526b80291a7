//! Patches and pipelines against a real API server.

use policies_tests::cluster::{Cluster, wait_until};
use policies_tests::{Run, repository, run};
use serde_json::{Map, Value, json};

fn rollguard(cluster: &Cluster, args: &str, input: &str) -> Run {
    let run = run(cluster.rollguard().args(args.split_whitespace()), input);
    assert_eq!(run.code, 0, "{args}: {run:?}");
    run
}

/// Runs what rollguard printed as a user would.
fn shell(cluster: &Cluster, script: &str) -> Run {
    run(cluster.command("sh").arg("-e"), script)
}

fn example(name: &str) -> String {
    std::fs::read_to_string(repository("examples/traffic").join(name)).unwrap()
}

fn rollout(router: &Value) -> String {
    let canary = json!({"stableService": "web-stable", "canaryService": "web-canary", "trafficRouting": router["trafficRouting"]});
    let spec = json!({"strategy": {"canary": canary}});
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "metadata": {"name": "web"}, "spec": spec}).to_string()
}

fn routers() -> Map<String, Value> {
    serde_json::from_str(include_str!("../../fixtures/traffic/routers.json")).unwrap()
}

#[test]
fn kubectl_accepts_the_patch_of_each_router() {
    let cluster = Cluster::shared();
    for (name, router) in routers() {
        if let Some(crd) = router["crd"].as_str().filter(|crd| !cluster.has_real_crd(crd)) {
            let installed = cluster.has_crd(crd);
            eprintln!(
                "{name}: {crd} is not installed, so {}",
                if installed { "a stand-in with no schema is used" } else { "it is skipped" }
            );
            if !installed {
                continue;
            }
        }
        let mut expected = cluster.api().apply(&router["object"], "test").unwrap();
        let commands = rollguard(&cluster, "weights - --cluster --set 30 --patch", &rollout(&router)).stdout;
        let patching = shell(&cluster, &commands);
        assert_eq!(patching.code, 0, "{name}: {patching:?}");

        let live = cluster.api().merge(&router["object"], "test", &json!({})).unwrap();
        for (path, value) in router["at30"].as_object().unwrap() {
            assert_eq!(live.pointer(path), Some(value), "{name}");
            let (parent, key) = path.rsplit_once('/').unwrap();
            expected.pointer_mut(parent).unwrap()[key] = value.clone();
        }
        assert_eq!(live["spec"], expected["spec"], "{name}: something else changed");
        let again =
            rollguard(&cluster, "weights - --cluster --set 30 --patch --format json", &rollout(&router));
        assert_eq!(again.json()["rollouts"][0]["patches"][0]["patch"], json!([]), "{name}");
    }
}

#[test]
fn a_patch_is_rejected_once_the_routes_have_moved() {
    let (cluster, mut router) = (Cluster::shared(), routers()["istio"].clone());
    cluster.api().apply(&router["object"], "test").unwrap();
    let commands = rollguard(&cluster, "weights - --cluster --set 30 --patch", &rollout(&router)).stdout;
    router["object"]["spec"]["http"].as_array_mut().unwrap().reverse();
    let moved = cluster.api().apply(&router["object"], "test").unwrap();
    assert_ne!(shell(&cluster, &commands).code, 0);
    assert_eq!(cluster.get("virtualservice/web")["spec"], moved["spec"]);
}

/// Runs one phase with kubectl, and returns the share that it printed.
fn phase(cluster: &Cluster, args: &str, manifests: &str) -> Value {
    let report = rollguard(cluster, &format!("canary {args} - --cluster --format json"), manifests).json();
    let script = rollguard(cluster, &format!("canary {args} - --cluster --format shell"), manifests).stdout;
    // There are no nodes, so no rollout ever finishes: look at its status without waiting.
    let done =
        shell(cluster, &script.replace("kubectl rollout status", "kubectl rollout status --watch=false"));
    assert_eq!(done.code, 0, "{args}: {done:?}\n{script}");
    report["workloads"][0]["canaryPercent"].clone()
}

fn added(cluster: &Cluster) -> String {
    cluster.kubectl(&[
        "get",
        "deployments,services,trafficsplits,httproutes,virtualservices",
        "-l",
        "rollguard/workload",
        "-o",
        "name",
    ])
}

fn image(cluster: &Cluster, deployment: &str) -> String {
    let deployment = cluster.get(&format!("deployment/{deployment}"));
    deployment["spec"]["template"]["spec"]["containers"][0]["image"].as_str().unwrap().to_owned()
}

/// Deploy 25, deploy 50, promote, deploy, reject.
fn walk(cluster: &Cluster, flags: &str, first_share: f64) {
    let selectors =
        || ["deployment/web", "service/web"].map(|name| cluster.get(name)["spec"]["selector"].take());
    let before = selectors();
    let (second, third) = (example("web-v2.yaml"), example("web-v2.yaml").replace("web:2", "web:3"));

    assert_eq!(phase(cluster, &format!("deploy --percentage 25 {flags}"), &second), first_share);
    wait_until("the canary has a pod", || cluster.get("deployment/web-canary")["status"]["replicas"] == 1);
    assert_eq!(phase(cluster, &format!("deploy --percentage 50 {flags}"), &second), 50.0);
    assert!(image(cluster, "web").ends_with(":1") && image(cluster, "web-canary").ends_with(":2"));

    // With no nodes, no canary is healthy.
    let ask = |phase| run(cluster.rollguard().args(["canary", phase, "-", "--cluster"]), &second).code;
    assert_eq!((ask("status"), ask("promote")), (1, 2));
    assert_eq!(phase(cluster, "promote --force", &second), 0.0);
    assert!(image(cluster, "web").ends_with(":2"));
    assert_eq!(added(cluster), "");

    phase(cluster, &format!("deploy --percentage 25 {flags}"), &third);
    assert!(image(cluster, "web-canary").ends_with(":3"));
    phase(cluster, "reject", &third);
    assert!(image(cluster, "web").ends_with(":2"));
    assert_eq!((added(cluster), selectors()), (String::new(), before));
}

#[test]
fn a_release_by_pods_from_a_first_deployment() {
    let cluster = Cluster::shared();
    phase(&cluster, "deploy --percentage 25", &example("web-v1.yaml"));
    walk(&cluster, "", 20.0);
}

#[test]
fn a_release_by_traffic_split_over_a_selector_that_something_else_chose() {
    let cluster = Cluster::shared();
    cluster.apply(&example("web-v1.yaml").replace("{app: web}", "{app: web, version: stable}"));
    walk(&cluster, "--router smi --baseline", 25.0);
}

#[test]
fn a_release_by_mesh_route() {
    let cluster = Cluster::shared();
    cluster.apply(&example("web-v1.yaml"));
    walk(&cluster, "--router gateway", 25.0);
}

#[test]
fn a_release_by_virtual_service() {
    let cluster = Cluster::shared();
    cluster.apply(&example("web-v1.yaml"));
    walk(&cluster, "--router istio", 25.0);
}

#[test]
fn every_printed_command_names_the_cluster_that_was_read() {
    let (cluster, router) = (Cluster::shared(), routers()["istio"].clone());
    cluster.apply(&example("web-v1.yaml"));
    cluster.api().apply(&router["object"], "test").unwrap();
    let (file, context) = (cluster.kubeconfig(), cluster.kubectl(&["config", "current-context"]));
    for (args, input) in [
        ("canary deploy - --percentage 25 --format shell", example("web-v2.yaml")),
        ("weights - --set 30 --patch", rollout(&router)),
    ] {
        let mut command = cluster.rollguard();
        command
            .env("KUBECONFIG", "absent")
            .args(args.split(' '))
            .args(["--cluster", "--kubeconfig"])
            .arg(&file);
        let printed = run(&mut command, &input);
        let commands = Vec::from_iter(printed.stdout.lines().filter(|line| line.starts_with("kubectl")));
        let flags = format!("--kubeconfig {} --context {}", file.display(), context.trim());
        assert!(!commands.is_empty() && commands.iter().all(|line| line.contains(&flags)), "{printed:?}");
    }
}

#[test]
fn a_release_through_an_existing_route() {
    let cluster = Cluster::shared();
    let spec = json!({"parentRefs": [{"name": "public"}], "rules": [{"backendRefs": [{"name": "web", "port": 80}]}]});
    let route = json!({"apiVersion": "gateway.networking.k8s.io/v1", "kind": "HTTPRoute", "metadata": {"name": "site"}, "spec": spec});
    cluster.apply(&format!("{}---\n{route}", example("web-v1.yaml")));
    walk(&cluster, "--router gateway", 25.0);
    let backends = cluster.get("httproute/site")["spec"]["rules"][0]["backendRefs"].take();
    assert_eq!((backends.as_array().unwrap().len(), &backends[0]["name"]), (1, &json!("web")));
}

#[test]
fn a_deployment_that_may_not_be_read_is_not_taken_for_a_first_one() {
    let cluster = Cluster::shared();
    cluster.apply(&example("web-v1.yaml"));
    let rules = json!([{"apiGroups": [""], "resources": ["services"], "verbs": ["get", "list"]}]);
    let mut command = cluster.rollguard();
    command.env("KUBECONFIG", cluster.kubeconfig_allowing("narrow", rules));
    let refused = run(
        command.args(["canary", "deploy", "-", "--cluster", "--percentage", "25"]),
        &example("web-v2.yaml"),
    );
    assert_eq!((refused.code, refused.stdout.as_str()), (2, ""), "{refused:?}");
}
