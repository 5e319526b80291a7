//! The examples in `integrations/` and the chart, through the real programs.

use std::process::Command;
use std::{env, fs};

use policies_tests::{Run, Sandbox, binary, repository, run};
use serde_json::{Value, json};

use policies_tests::serve::objects::*;
use policies_tests::serve::{Server, create, review, update};

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

/// The value of a query over the files of `sandbox`.
#[track_caller]
fn opa(sandbox: &Sandbox, query: &str, input: &Value) -> Value {
    let mut eval = Command::new("opa");
    eval.args(["eval", "--format=raw", "--strict", "--stdin-input", "--data=.", query])
        .current_dir(sandbox.path());
    run(&mut eval, &input.to_string()).json()
}

#[test]
#[ignore = "needs opa: run scripts/test-integrations"]
fn opa_denies_through_http_send() {
    let server = Server::start("");
    let data = |path: &str| {
        json!({"rollguard": {"url": format!("http://{}{path}", server.address), "timeout": "60s"}})
            .to_string()
    };
    let policy = read("integrations/opa/admission.rego");
    let sandbox = Sandbox::with(&[("admission.rego", &policy), ("data.json", &data("/v1/check"))]);
    let decide = |input: &Value| opa(&sandbox, "data.kubernetes.admission", input);

    let denied = decide(&serde_json::from_str(&read("integrations/review.json")).unwrap());
    assert!(denied["deny"][0].as_str().unwrap().starts_with(BAD_WEIGHT), "{denied}");
    let inherited = decide(&review(update(route(-25), route(-25))));
    assert!(
        inherited["deny"] == json!([]) && inherited["warn"].to_string().contains(BAD_WEIGHT),
        "{inherited}"
    );

    sandbox.write("data.json", data("/nowhere"));
    assert_eq!(decide(&review(create(route(0))))["warn"], json!(["rollguard gave no verdict"]));
}

/// Gatekeeper's built-in function, as a real call to the provider.
const EXTERNAL_DATA: &str = r#"package rollguard
external_data(request) := {
    "responses": [[item.key, item.value] | some item in items; item.value],
    "errors": [[item.key, item.error] | some item in items; item.error],
    "status_code": reply.status_code,
    "system_error": object.get(reply.body, ["response", "systemError"], ""),
} if {
    reply := http.send({"method": "POST", "url": data.url, "timeout": "60s", "body": {"request": {"keys": request.keys}}})
    items := object.get(reply.body, ["response", "items"], [])
}"#;

#[test]
#[ignore = "needs opa: run scripts/test-integrations"]
fn the_gatekeeper_template_reports_denials_and_can_fail_closed() {
    let server = Server::start("");
    let data = json!({"url": format!("http://{}/v1/gatekeeper", server.address)}).to_string();
    let template = read("integrations/gatekeeper/template.yaml");
    let rego = template.split_once("rego: |\n").unwrap().1;
    let sandbox =
        Sandbox::with(&[("template.rego", rego), ("builtin.rego", EXTERNAL_DATA), ("data.json", &data)]);
    let violations = |review: Value, fail_closed: bool| {
        opa(
            &sandbox,
            "data.rollguard.violation",
            &json!({"review": review, "parameters": {"failClosed": fail_closed}}),
        )
    };

    assert!(violations(create(route(-25)), false)[0]["msg"].as_str().unwrap().starts_with(BAD_WEIGHT));
    assert_eq!(violations(create(route(0)), true), json!([]));
    assert_eq!(violations(create(json!({})), false), json!([]));
    assert!(violations(create(json!({})), true)[0]["msg"].as_str().unwrap().contains("no verdict"));
}

#[test]
#[ignore = "needs kustomize: run scripts/test-integrations"]
fn kustomize_builds_the_example_and_stops_at_a_fault() {
    let sandbox = Sandbox::with(&[]);
    for name in ["kustomization.yaml", "rollguard.yaml", "checkout.yaml"] {
        sandbox.write(name, read(&format!("integrations/kustomize/{name}")));
    }
    let build = || {
        let path = format!("{}:{}", binary().parent().unwrap().display(), env::var("PATH").unwrap());
        let arguments = ["build", "--enable-alpha-plugins", "--enable-exec"];
        run(Command::new("kustomize").args(arguments).arg(sandbox.path()).env("PATH", path), "")
    };
    let sound = build();
    assert!(
        sound.code == 0 && sound.stderr.is_empty() && sound.stdout.contains("kind: Rollout"),
        "{sound:?}"
    );

    sandbox.write("checkout.yaml", sandbox.read("checkout.yaml").replace("weight: 0", "weight: -25"));
    let faulty = build();
    assert!(faulty.code != 0 && faulty.stderr.contains(BAD_WEIGHT), "{faulty:?}");
}

fn helm(arguments: &str) -> Run {
    run(Command::new("helm").args(arguments.split(' ')).arg(repository("deploy/chart")), "")
}

#[test]
#[ignore = "needs helm: run scripts/test-integrations"]
fn the_chart_renders_each_source_of_certificates_and_refuses_bad_values() {
    assert_eq!(helm("lint --strict").code, 0);
    let managed = helm("template rollguard --namespace=guard --set=tls.source=cert-manager").stdout;
    assert!(
        managed.contains("inject-ca-from: guard/rollguard") && !managed.contains("kind: Secret"),
        "{managed}"
    );
    let own = helm("template rollguard --set=tls.source=secret,tls.secretName=mine,tls.caBundle=PEM").stdout;
    assert!(own.contains("secretName: mine") && own.contains("caBundle: UEVN"), "{own}");
    let alone = helm("template rollguard --set=cache.enabled=false,tls.source=cert-manager");
    assert!(
        alone.code == 0 && !alone.stdout.contains("ClusterRole") && !alone.stdout.contains("--cluster"),
        "{alone:?}"
    );
    let numbered = helm("template rollguard --set-json=image.tag=20260302").stdout;
    assert!(
        numbered.contains("rollguard:20260302") && numbered.contains("admissions.enforcer/disabled"),
        "{numbered}"
    );
    for values in ["enforce=some", "tls.source=secret", "tls.requireClientCert=true"] {
        assert_ne!(helm(&format!("template rollguard --set={values}")).code, 0, "{values}");
    }
}

#[test]
fn the_chart_grants_access_to_the_kinds_that_are_watched_by_default() {
    let values = read("deploy/chart/values.yaml");
    let in_chart = values.lines().filter_map(|line| line.strip_prefix("  - {")).map(|line| {
        let field = |key| line.split([',', '}']).find_map(|field| field.trim().strip_prefix(key));
        let group = field("group: ").filter(|group| *group != r#""""#).map(|group| format!(".{group}"));
        let name = field("name: ").map(|name| format!("/{name}"));
        format!("{}{}{}", field("kind: ").unwrap(), group.unwrap_or_default(), name.unwrap_or_default())
    });
    assert_eq!(Vec::from_iter(in_chart), rollguard_serve::DEFAULT_KINDS);
}

#[test]
fn the_kinds_that_the_rules_read_are_watched_by_default() {
    /// Many, and rarely needed: a `workloadRef` may name the first two, and only an update reads the last.
    const RARE: [&str; 3] = ["PodTemplate", "ReplicaSet", "StorageClass"];
    // Flux is asked for only of a manifest. What selects pods gives only warnings, which are not worth a wider role.
    let is_left_out = |kind| {
        use rollguard_policy::model::{flux, selecting};
        flux::KINDS.contains(&kind) || selecting::KINDS.iter().any(|known| known.resource.kind == kind)
    };
    for kind in rollguard_policy::references::kinds().into_iter().map(|resource| resource.kind) {
        let name = format!("{}.{}", kind.name, kind.group);
        let is_it = |watched: &&str| watched.split('/').next() == Some(name.trim_end_matches('.'));
        assert_eq!(
            rollguard_serve::DEFAULT_KINDS.iter().any(is_it),
            !RARE.contains(&kind.name) && !is_left_out(kind),
            "{name}"
        );
    }
}
