//! The Helm chart's output on the API server. There is no kubelet, so the test runs the containers.

use std::fs;
use std::process::Command;

use policies_tests::cluster::Cluster;
use policies_tests::{repository, run};
use serde_json::{Value, json};

use super::{Temporary, client_config, kubectl_apply, register, wait_for_warning};
use policies_tests::serve::Server;
use policies_tests::serve::certificates::Authority;
use policies_tests::serve::objects::*;

#[test]
fn the_chart_is_accepted_and_works_under_its_own_service_accounts() {
    let (home, shop) = (Cluster::shared(), Cluster::shared());
    let release_name = home.namespace();
    home.kubectl(&["label", "namespace", release_name, "pod-security.kubernetes.io/warn=restricted"]);
    let mut objects =
        accepted_by_the_server(&home, "watch.enabled=true,watch.abort=true,webhook.timeoutSeconds=30");
    let mut configuration =
        objects.extract_if(.., |object| object["kind"] == "ValidatingWebhookConfiguration").next().unwrap();
    let installed = objects.iter().map(|object| Temporary(&home, home.api().apply(object, "helm").unwrap()));
    let _installed = Vec::from_iter(installed);

    let authority = Authority::generate();
    let served = authority.issue("tls");
    fs::write(home.folder().join("rollguard.toml"), "").unwrap();
    let mut serve = container(&home, &objects, release_name, |argument| {
        let argument = argument.replace("/etc/rollguard/tls", served.key.parent().unwrap().to_str().unwrap());
        Some(argument.replace("/etc/rollguard/config", home.folder().to_str().unwrap()))
            .filter(|argument| !argument.starts_with("--listen"))
    });
    let server = Server::spawn(&mut serve).trusting(&authority);

    // The chart's own exemptions stay, and the webhook is kept from other tests' objects.
    let webhook = &mut configuration["webhooks"][0];
    webhook["clientConfig"] = client_config(&server, &[&authority]);
    let ours = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": [release_name, shop.namespace()]});
    let selector = webhook["namespaceSelector"]["matchExpressions"].as_array_mut().unwrap();
    assert_eq!(selector[0]["values"], json!(["kube-system", release_name]));
    selector.push(ours);
    webhook["rules"].as_array_mut().unwrap().iter_mut().for_each(|rule| rule["scope"] = "Namespaced".into());
    let _registration = register(&shop, &server, configuration);

    assert_eq!(kubectl_apply(&shop, &release()).code, 0);
    wait_for_warning(&shop, &stray_service(), BAD_SELECTOR, true);
    home.api().dry_run(&route(-25), "test").expect("its own namespace is exempt");
    let metrics = server.get("/metrics").body;
    assert!(!metrics.contains("rollguard_watch_errors_total{"), "{metrics}");
    let account = format!("--as=system:serviceaccount:{release_name}:{release_name}");
    for [verb, resource] in [["list", "secrets"], ["list", "configmaps"], ["patch", "rollouts.argoproj.io"]] {
        let answer = run(shop.command("kubectl").args(["auth", "can-i", verb, resource, &account]), "");
        assert_eq!(answer.stdout.trim(), "no", "{verb} {resource}");
    }

    let mut watch = container(&home, &objects, &format!("{release_name}-watch"), |argument| {
        Some(argument.replace("--all-namespaces", &format!("--namespace={}", shop.namespace())))
    });
    let watched = run(watch.arg("--timeout=15s"), "");
    assert!(
        watched.code == 0 && watched.stdout.contains("checkout") && !watched.stderr.contains("no access"),
        "{watched:?}"
    );
}

/// The chart's objects as the server would store them, which it must do with no warning.
fn accepted_by_the_server(home: &Cluster, values: &str) -> Vec<Value> {
    let template = ["template", home.namespace(), "--namespace", home.namespace(), "--set", values];
    let rendered = run(home.command("helm").args(template).arg(repository("deploy/chart")), "");
    assert_eq!(rendered.code, 0, "{rendered:?}");
    let create = ["create", "--dry-run=server", "--validate=strict", "--output=json", "--filename=-"];
    let accepted = run(home.command("kubectl").args(create), &rendered.stdout);
    assert_eq!((accepted.code, accepted.stderr.as_str()), (0, ""));

    let without_identity = |mut object: Value| {
        object["metadata"]
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key != "uid" && key != "creationTimestamp");
        if object["kind"] == "Service" {
            // A dry run makes up an address.
            object["spec"].as_object_mut().unwrap().retain(|key, _| !key.starts_with("clusterIP"));
        }
        object
    };
    let stream = serde_json::Deserializer::from_str(&accepted.stdout).into_iter();
    stream.map(Result::unwrap).map(without_identity).collect()
}

/// What a Deployment's pod would run, logged in as its service account.
fn container(
    home: &Cluster,
    objects: &[Value],
    name: &str,
    adapt: impl Fn(&str) -> Option<String>,
) -> Command {
    let deployment =
        objects.iter().find(|object| object["kind"] == "Deployment" && object["metadata"]["name"] == name);
    let pod = &deployment.unwrap()["spec"]["template"]["spec"];
    let token = home.kubectl(&["create", "token", pod["serviceAccountName"].as_str().unwrap()]);
    let mut config: Value = serde_json::from_slice(&fs::read(home.kubeconfig()).unwrap()).unwrap();
    config["users"][0]["user"] = json!({"token": token.trim()});
    let kubeconfig = home.folder().join(name);
    fs::write(&kubeconfig, config.to_string()).unwrap();

    let arguments =
        pod["containers"][0]["args"].as_array().unwrap().iter().filter_map(|text| adapt(text.as_str()?));
    let mut command = home.rollguard();
    command.env("KUBECONFIG", kubeconfig).args(arguments);
    command
}
