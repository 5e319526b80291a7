//! `rollguard why`, on saved objects.

use std::fs;

use policies_tests::{Run, Sandbox, repository};
use serde_json::{Value, json};

fn saved() -> String {
    fs::read_to_string(repository("examples/stuck/live.yaml")).unwrap()
}

fn why(objects: &str, arguments: &str) -> Run {
    Sandbox::with(&[("live.yaml", objects)])
        .run(&format!("why --live live.yaml --at 2026-03-02T09:25:00Z {arguments}"))
}

fn deployment(name: &str, replicas: u32) -> String {
    let status = json!({"replicas": replicas, "updatedReplicas": replicas, "availableReplicas": replicas});
    let metadata = json!({"name": name, "namespace": "shop"});
    format!(
        "---\n{}\n",
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"replicas": replicas}, "status": status})
    )
}

#[test]
fn the_worst_come_first_and_a_canarys_deployments_are_not_releases() {
    let objects =
        [saved(), deployment("api", 1), deployment("cart", 0), deployment("cart-primary", 2)].concat();
    let listed = why(&objects, "--format json").json();
    let brief = |release: &Value| json!([release["object"]["name"], release["verdict"]]);
    let verdicts: Value = listed["releases"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(verdicts, json!([["checkout", "stalled"], ["cart", "waiting"], ["api", "complete"]]));
    assert_eq!(listed["releases"][0]["next"][1], "kubectl argo rollouts abort checkout -n shop");

    for name in ["cart", "canary/cart", "deploy/cart"] {
        let run = why(&objects, name);
        assert!(run.code == 0 && run.stdout.starts_with("Canary shop/cart is waiting"), "{run:?}");
    }
}

#[test]
fn a_rule_that_explains_it_is_shown_and_others_are_not() {
    let rules = |objects: &str| {
        let findings = why(objects, "checkout --format json").json()["releases"][0]["findings"].take();
        findings.as_array().unwrap().iter().map(|found| found["rule"].clone()).collect::<Value>()
    };
    assert_eq!(rules(&saved().replace("readinessProbe", "livenessProbe")), json!([]));
    assert_eq!(
        rules(&saved().replace("setWeight: 25", "setWeight: 125")),
        json!(["rollout/set-weight-out-of-range"])
    );
}

#[test]
fn users_text_stays_text_and_a_message_stays_whole() {
    let message = "the route is not valid; ".repeat(30) + "end";
    let rejected = format!("{{type: InvalidSpec, status: \"True\", message: \"{message}\\e[2J\"}}");
    let objects =
        saved().replace("    - {type: Progressing", &format!("    - {rejected}\n    - {{type: Progressing"));
    let objects = objects.replace("checkout-fcc6-x7k2p", "\"x'; reboot\"");
    for arguments in ["", "checkout"] {
        let run = why(&objects, arguments);
        assert!(
            run.stdout.contains(&format!("{message}\\u{{1b}}[2J")) && !run.stdout.contains('\u{1b}'),
            "{run:?}"
        );
    }
    assert!(why(&objects, "checkout").stdout.contains(r"kubectl logs 'x'\''; reboot' -c app"));
}

#[test]
fn what_cannot_be_answered_is_an_error() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web}}";
    for (run, message) in [
        (Sandbox::with(&[]).run("why"), "give --cluster, or --live"),
        (why(&saved(), "rollout/cart"), "there is no Rollout `cart`"),
        (why(&saved(), "checkout -n other"), "in namespace `other`"),
        (why(&saved(), "pod/checkout"), "give NAME"),
        (why(service, ""), "found no Rollout, Canary or Deployment"),
        (why(&saved().replace("replicas: 4", "replicas: four"), ""), "live.yaml:6"),
    ] {
        assert!(run.code == 2 && run.stderr.contains(message), "{run:?}");
    }
}
