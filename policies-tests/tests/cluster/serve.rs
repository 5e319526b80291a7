//! The webhook, registered with the API server by its loopback URL.

mod chart;

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use policies_tests::cluster::{Cluster, wait_until};
use policies_tests::{Run, run};
use serde_json::{Value, json};

use policies_tests::serve::Server;
use policies_tests::serve::certificates::{Authority, Pair};
use policies_tests::serve::objects::*;

/// A cluster-scoped object, deleted when this is dropped.
struct Temporary<'a>(&'a Cluster, Value);

impl Drop for Temporary<'_> {
    fn drop(&mut self) {
        let text = |pointer| self.1.pointer(pointer).and_then(Value::as_str).unwrap();
        let _ = self.0.api().delete(text("/apiVersion"), text("/kind"), text("/metadata/name"));
    }
}

/// A server that watches the cluster and judges the writes to one namespace, failing closed.
struct Webhook<'a> {
    // First, so that the API server stops calling before the process goes.
    registration: Temporary<'a>,
    server: Server,
    served: Pair,
    authority: Authority,
}

impl<'a> Webhook<'a> {
    fn start(cluster: &'a Cluster, flags: &str) -> Self {
        let authority = Authority::generate();
        let served = authority.issue("server");
        let flags = format!("serve --cluster --timeout=25s {} {flags}", served.flags());
        let server = Server::spawn(cluster.rollguard().args(flags.split_whitespace())).trusting(&authority);
        let configuration = json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": cluster.namespace()},
            "webhooks": [{
                "name": "rollguard.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
                "failurePolicy": "Fail", "timeoutSeconds": 30,
                "clientConfig": client_config(&server, &[&authority]),
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": cluster.namespace()}},
                "rules": [{
                    "apiGroups": ["", "argoproj.io", "networking.istio.io"], "apiVersions": ["*"],
                    "resources": ["services", "rollouts", "rollouts/status", "rollouts/scale", "virtualservices"],
                    "operations": ["*"], "scope": "Namespaced",
                }],
            }],
        });
        let registration = register(cluster, &server, configuration);
        Self { registration, server, served, authority }
    }
}

fn client_config(server: &Server, trusted: &[&Authority]) -> Value {
    let bundle = trusted.iter().flat_map(|authority| fs::read(authority.certificate()).unwrap()).collect();
    json!({"url": format!("https://{}/validate", server.address), "caBundle": k8s_openapi::ByteString(bundle)})
}

/// Returns once the server is ready and the API server asks it about this test's namespace.
fn register<'a>(cluster: &'a Cluster, server: &Server, configuration: Value) -> Temporary<'a> {
    wait_until("the cache is ready", || server.get("/readyz").status == 200);
    let registration = Temporary(cluster, cluster.api().apply(&configuration, "test").unwrap());
    wait_until("the webhook is called", || {
        cluster.api().dry_run(&route(-25), "test").is_err_and(|refusal| refusal.message.contains(BAD_WEIGHT))
    });
    registration
}

fn kubectl_apply(cluster: &Cluster, objects: &[Value]) -> Run {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    run(cluster.command("kubectl").args(["apply", "--filename=-"]), &list.to_string())
}

/// Waits until a write of `object` would print a warning of `rule`, or would not.
fn wait_for_warning(cluster: &Cluster, object: &Value, rule: &str, is_expected: bool) {
    let dry_run = ["apply", "--server-side", "--force-conflicts", "--dry-run=server", "--filename=-"];
    wait_until(&format!("a warning of {rule} is {is_expected}"), || {
        let run = run(cluster.command("kubectl").args(dry_run), &object.to_string());
        assert_eq!(run.code, 0, "{run:?}");
        run.stderr.contains(&format!("Warning: {rule}: ")) == is_expected
    });
}

#[test]
fn kubectl_is_denied_a_bad_weight_and_warned_across_objects() {
    let cluster = Cluster::shared();
    let _webhook = Webhook::start(&cluster, "");
    let denied = kubectl_apply(&cluster, &[route(-25)]);
    assert!(
        denied.code == 1 && denied.stderr.contains(&format!("denied the request: {BAD_WEIGHT}")),
        "{denied:?}"
    );

    let sound = kubectl_apply(&cluster, &release());
    assert_eq!((sound.code, sound.stderr.as_str()), (0, ""));
    wait_for_warning(&cluster, &stray_service(), BAD_SELECTOR, true);
    let warned = kubectl_apply(&cluster, &[stray_service()]);
    assert!(warned.code == 0 && warned.stderr.contains(&format!("Warning: {BAD_SELECTOR}: ")), "{warned:?}");

    // The cache follows changes and deletions.
    wait_for_warning(&cluster, &rollout(&[20]), BAD_SELECTOR, true);
    cluster.kubectl(&["delete", "service/checkout-stable"]);
    wait_for_warning(&cluster, &rollout(&[20]), BAD_SELECTOR, false);
}

#[test]
fn a_bundle_is_admitted_in_any_order_and_so_is_a_rename() {
    let cluster = Cluster::shared();
    let webhook = Webhook::start(&cluster, "");
    let (api, objects) = (cluster.api(), release());
    let orders = (0..256_usize).map(|n| [n % 4, n / 4 % 4, n / 16 % 4, n / 64]);
    for order in orders.filter(|order| (0..4).all(|index| order.contains(&index))) {
        let created =
            order.map(|index| api.create(&objects[index]).unwrap_or_else(|e| panic!("{order:?}: {e:?}")));
        drop(created.map(|object| Temporary(&cluster, object)));
    }

    assert_eq!(kubectl_apply(&cluster, &objects).code, 0);
    let renamed =
        |object: &Value| serde_json::from_str(&object.to_string().replace("primary", "main")).unwrap();
    let rename = kubectl_apply(&cluster, &[renamed(&objects[3]), renamed(&objects[0])]);
    assert_eq!(rename.code, 0, "{rename:?}");
    assert!(!webhook.server.get("/metrics").body.contains("failed-"));
}

#[test]
fn an_object_that_was_faulty_before_the_webhook_can_still_be_managed() {
    let cluster = Cluster::shared();
    let faulty = cluster.api().create(&rollout(&[120])).unwrap();
    let webhook = Webhook::start(&cluster, "--enforce=all --on-error=deny");

    cluster.kubectl(&["label", "rollout/checkout", "team=shop"]);
    let weights = json!({"canary": {"weights": {"canary": {"weight": -25}, "stable": {"weight": 125}}}});
    cluster.api().merge_status(&faulty, &weights).unwrap();
    // The stand-in CRD has no scale subresource.
    if cluster.has_real_crd("rollouts.argoproj.io") {
        let scaled = run(cluster.command("kubectl").args(["scale", "rollout/checkout", "--replicas=0"]), "");
        assert!(scaled.code == 0 && scaled.stderr.contains(BAD_STEP), "{scaled:?}");
    }
    let worse = cluster.api().merge(&faulty, "test", &json!({"spec": rollout(&[120, 130])["spec"]}));
    assert!(worse.unwrap_err().message.contains("130"));
    cluster.kubectl(&["delete", "rollout/checkout"]);
    drop(webhook);
}

#[test]
fn a_certificate_is_rotated_under_load_with_no_failed_request() {
    let cluster = Cluster::shared();
    let Webhook { registration, server, served, authority: old } =
        &Webhook::start(&cluster, "--kinds=Service");
    let (new, answered) = (Authority::generate(), AtomicUsize::new(0));
    let next = new.issue("server");
    // A change of the bundle also makes the API server drop its connection and open another.
    let trust = |authorities: &[&Authority]| {
        let patch = json!([{"op": "replace", "path": "/webhooks/0/clientConfig", "value": client_config(server, authorities)}]);
        cluster.api().patch(&registration.1, "", "json-patch+json", &patch).unwrap();
    };
    let more_load = || {
        let enough = answered.load(Ordering::Relaxed) + 100;
        wait_until("more requests are answered", || answered.load(Ordering::Relaxed) > enough);
    };
    thread::scope(|scope| {
        let rotation = scope.spawn(|| {
            trust(&[old, &new]);
            more_load();
            fs::rename(&next.certificate, &served.certificate).unwrap();
            server.log_with("keeping the old certificate");
            fs::rename(&next.key, &served.key).unwrap();
            server.log_with("loaded a new certificate");
            trust(&[&new]);
            more_load();
        });
        let request = || {
            cluster.api().dry_run(&route(0), "test").unwrap();
            let refusal = cluster.api().dry_run(&route(-25), "test").unwrap_err();
            assert!(refusal.message.contains(BAD_WEIGHT), "{refusal:?}");
            answered.fetch_add(2, Ordering::Relaxed);
        };
        while !rotation.is_finished() {
            thread::scope(|burst| (0..4).for_each(|_| drop(burst.spawn(request))));
        }
    });
}

#[test]
fn a_kind_is_watched_from_when_its_crd_is_installed_until_it_is_removed() {
    let cluster = Cluster::shared();
    let group = format!("{}.example.com", cluster.namespace());
    let server =
        Server::spawn(cluster.rollguard().args(["serve", "--cluster", &format!("--kinds=Widget.{group}")]));
    wait_until("it is ready without the kind", || server.get("/readyz").status == 200);
    let cached = || server.metric(&format!(r#"rollguard_cached_objects{{kind="Widget.{group}"}}"#));

    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("widgets.{group}")},
        "spec": {
            "group": group, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}],
        },
    });
    let widget = json!({"apiVersion": format!("{group}/v1"), "kind": "Widget", "metadata": {"name": "one"}});
    let installed = Temporary(&cluster, cluster.api().create(&definition).unwrap());
    wait_until("the kind is served", || cluster.api().create(&widget).is_ok());
    wait_until("the widget is cached", || cached() == Some(1.0));
    drop(installed);
    server.log_with("no longer serves");
    wait_until("the widget is gone", || cached() == Some(0.0));
}

#[test]
fn readiness_waits_for_an_api_server_but_not_for_a_forbidden_kind() {
    let cluster = Cluster::shared();
    let serve = |kubeconfig: &std::path::Path| {
        Server::spawn(
            cluster.rollguard().args(["serve", "--cluster", "--kinds=Service"]).env("KUBECONFIG", kubeconfig),
        )
    };
    let forbidden = serve(&cluster.kubeconfig_allowing("nobody", json!([])));
    wait_until("it is ready", || forbidden.get("/readyz").status == 200);
    assert!(forbidden.metric(r#"rollguard_watch_errors_total{kind="Service"}"#) >= Some(1.0));

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut config: Value = serde_json::from_slice(&fs::read(cluster.kubeconfig()).unwrap()).unwrap();
    config["clusters"][0]["cluster"]["server"] = format!("https://{}", silent.local_addr().unwrap()).into();
    let path = cluster.folder().join("silent");
    fs::write(&path, config.to_string()).unwrap();
    let waiting = serve(&path);
    waiting.log_with("cannot watch");
    let reply = waiting.get("/readyz");
    assert_eq!((reply.status, reply.body.as_str()), (503, "still reading Service\n"));
}
