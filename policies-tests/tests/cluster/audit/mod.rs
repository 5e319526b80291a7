//! `check --cluster` and `upgrade --cluster` with no PATH.

mod access;
mod controllers;

use policies_tests::cluster::Cluster;
use policies_tests::samples::{blue_green, rollout, service, with_tcp_route};
use policies_tests::{Run, run};
use serde_json::Value;

fn rollguard(cluster: &Cluster, args: &str) -> Run {
    run(cluster.rollguard().args(args.split(' ')).arg("--cluster"), "")
}

/// Each finding as "severity rule Kind/name".
#[track_caller]
fn findings(run: &Run) -> Vec<String> {
    let words = |finding: Value| {
        let (object, text) = (&finding["object"], |value: &Value| value.as_str().unwrap().to_owned());
        let [severity, rule, kind, name] =
            [&finding["severity"], &finding["rule"], &object["kind"], &object["name"]].map(text);
        format!("{severity} {rule} {kind}/{name}")
    };
    run.findings().into_iter().map(words).collect()
}

fn with_analysis(template: &str) -> String {
    rollout("20")
        .replace("pause: {duration: 5m}", &format!("analysis: {{templates: [{{templateName: {template}}}]}}"))
}

fn template(name: &str, interval: &str) -> String {
    format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: AnalysisTemplate, metadata: {{name: {name}}}, spec: {{metrics: \
         [{{name: up, count: 2, interval: {interval}, successCondition: result == true, provider: {{web: {{url: 'http://web'}}}}}}]}}}}"
    )
}

#[test]
fn a_namespace_is_judged_alone_and_all_are_with_a_flag() {
    let (shop, blog) = (Cluster::shared(), Cluster::shared());
    let empty = rollguard(&shop, "check");
    assert!(empty.code == 2 && empty.stderr.contains("has no Rollout or Canary"), "{empty:#?}");

    shop.apply(&format!("{}---\n{}", blue_green("web"), service("web")));
    blog.apply(&with_tcp_route());
    let clean = rollguard(&shop, "check");
    assert!(clean.code == 0 && clean.stdout.ends_with("with 1 release: nothing wrong.\n"), "{clean:#?}");

    let other = rollguard(&shop, &format!("check -n {}", blog.namespace()));
    let place = format!("VirtualService {}/checkout /spec/tcp/0", blog.namespace());
    assert!(other.code == 1 && other.stdout.contains(&place), "{other:#?}");

    let all = rollguard(&shop, "check -A --format=json").json();
    for cluster in [&shop, &blog] {
        let releases = all["releases"].as_array().unwrap().iter();
        assert_eq!(
            releases.filter(|release| release["object"]["namespace"] == cluster.namespace()).count(),
            1
        );
    }
}

#[test]
fn what_a_release_names_is_judged_with_it_and_must_exist() {
    let cluster = Cluster::shared();
    let audit = || findings(&rollguard(&cluster, "check --format=json"));
    cluster.apply(&format!("{}---\n{}", with_analysis("smoke"), template("unused", "soon")));
    assert_eq!(audit(), ["error reference/not-found Rollout/checkout"]);
    cluster.apply(&template("smoke", "soon"));
    assert_eq!(audit(), ["error analysis/invalid-metric AnalysisTemplate/smoke"]);
    cluster.apply(&template("smoke", "1m"));
    assert_eq!(audit(), [""; 0]);
}

#[test]
fn a_canary_is_judged_too() {
    let cluster = Cluster::shared();
    cluster.apply(
        "{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}, spec: {service: {port: 80}, \
         targetRef: {apiVersion: apps/v1, kind: Deployment, name: gone}, analysis: {interval: 1m, threshold: 5, stepWeight: 10}}}",
    );
    let found = findings(&rollguard(&cluster, "check --format=json"));
    assert!(found.contains(&"error reference/not-found Canary/web".to_owned()), "{found:?}");
}

#[test]
fn a_manifests_reference_is_an_error_only_if_the_input_cannot_hold_it() {
    let cluster = Cluster::shared();
    let write = |path: &str, text: &str| {
        let path = cluster.folder().join("app").join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let check = |flags: &str| findings(&rollguard(&cluster, &format!("check app --format=json{flags}")));
    write("rollout.yaml", &with_analysis("smoke"));
    assert_eq!(check(""), ["error reference/not-found Rollout/checkout"]);

    write("a/smoke.yaml", &template("smoke", "1m"));
    write("b/smoke.yaml", &template("smoke", "2m"));
    for ambiguous_or_unread in ["", " --exclude=smoke.yaml"] {
        assert_eq!(check(ambiguous_or_unread), ["note reference/not-found Rollout/checkout"]);
    }
}

#[test]
fn many_rollouts_take_few_requests() {
    let cluster = Cluster::exclusive();
    for number in 0..250 {
        let name = format!("web-{number}");
        for manifest in [
            blue_green(&name).replace("Service: web", &format!("Service: {name}")),
            service(&name).replace("name: web", &format!("name: {name}")),
        ] {
            cluster.api().create(&serde_saphyr::from_str(&manifest).unwrap()).unwrap();
        }
    }
    let reads = || -> u64 {
        let metrics = cluster.kubectl(&["get", "--raw=/metrics"]);
        let has_any = |line: &str, label: &str, values: &[&str]| {
            values.iter().any(|value| line.contains(&format!(",{label}=\"{value}\"")))
        };
        let counters = metrics.lines().filter(|line| {
            line.starts_with("apiserver_request_total{")
                && has_any(line, "verb", &["GET", "LIST"])
                && has_any(line, "resource", &["rollouts", "services", "deployments", "configmaps"])
        });
        counters.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    };
    let before = reads();
    let run = rollguard(&cluster, "check");
    assert!(run.stdout.ends_with("Checked 500 objects, with 250 releases: nothing wrong.\n"), "{run:#?}");
    let requests = reads() - before;
    assert!((4..100).contains(&requests), "{requests}");
    cluster.kubectl(&[
        "delete",
        "--raw",
        &format!("/apis/argoproj.io/v1alpha1/namespaces/{}/rollouts", cluster.namespace()),
    ]);
}
