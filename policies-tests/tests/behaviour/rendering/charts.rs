//! Charts that nothing deploys, and their dependencies.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use policies_tests::samples::service;
use policies_tests::{Sandbox, files_below, run};

use super::weight_at;

fn umbrella(repository: &str) -> Sandbox {
    let chart = format!(
        "apiVersion: v2\nname: prod\nversion: 1.0.0\ndependencies: [{{name: checkout, alias: shop, version: 1.0.0, repository: '{repository}'}}]\n"
    );
    Sandbox::with(&[
        ("prod/Chart.yaml", &chart),
        ("prod/values.yaml", "shop:\n  weight: 120\n"),
        ("service.yaml", &service("web")),
    ])
}

#[test]
#[ignore = "needs Helm"]
fn values_come_from_flags_and_from_the_config() {
    let sandbox = Sandbox::with(&[("prod.yaml", "weight: 120\n")]).with_chart("chart");
    assert_eq!(sandbox.json("check chart --values prod.yaml").places(), weight_at("prod.yaml:1"));
    assert_eq!(sandbox.run("check chart --values prod.yaml --set weight=30").code, 0);
    sandbox.write("rollguard.toml", "[[chart]]\npath = 'chart'\nnamespace = 'dev'\n[[chart]]\npath = 'chart'\nnamespace = 'prod'\nvalues = ['prod.yaml']\n");
    let run = sandbox.json("check .");
    assert_eq!(
        (run.releases().join(" "), run.places()),
        ("dev/checkout prod/checkout".to_owned(), weight_at("prod.yaml:1"))
    );
}

#[test]
#[ignore = "needs Helm"]
fn a_computed_value_goes_to_its_template_line_with_the_rendered_text() {
    let sandbox = Sandbox::with(&[]).with_chart("chart");
    sandbox.edit("chart/templates/rollout.yaml", ".Values.weight", "add 100 33");
    let run = sandbox.json("check .");
    assert_eq!(run.places(), weight_at("chart/templates/rollout.yaml:22"));
    assert_eq!(run.findings()[0]["rendered"], "- setWeight: 133");
    assert!(sandbox.run("check .").stdout.contains("setWeight: 133"));
}

#[test]
#[ignore = "needs Helm"]
fn a_file_dependency_is_used_and_nothing_is_written() {
    let sandbox = umbrella("file://../checkout").with_chart("checkout");
    let before = files_below(sandbox.path());
    let run = sandbox.json("check .");
    assert_eq!((run.releases().len(), run.places()), (1, weight_at("prod/values.yaml:2")));
    assert_eq!(files_below(sandbox.path()), before);
}

#[test]
#[ignore = "needs Helm"]
fn a_missing_dependency_or_required_value_hides_nothing_else() {
    let sandbox = umbrella("oci://registry.invalid/charts").with_chart("other");
    sandbox.write(
        "prod/templates/rollout.yaml",
        sandbox
            .read("other/templates/rollout.yaml")
            .replace(".Values.image", "required \"give the image\" .Values.image"),
    );
    sandbox.write("prod/values.yaml", "weight: 120\n");
    let run = sandbox.json("check prod");
    assert_eq!((run.code, run.places()), (1, weight_at("prod/values.yaml:1")));
    assert!(
        matches!(run.skips().as_slice(), [a, b] if a.contains("registry.invalid/charts/checkout") && b.contains("give the image")),
        "{run:#?}"
    );
}

#[test]
#[ignore = "needs Helm"]
fn a_rollout_that_is_off_by_default_is_named() {
    let sandbox = Sandbox::with(&[("chart/templates/service.yaml", &service("web"))]).with_chart("chart");
    sandbox.write(
        "chart/templates/rollout.yaml",
        format!("{{{{ if .Values.canary }}}}\n{}{{{{ end }}}}", sandbox.read("chart/templates/rollout.yaml")),
    );
    sandbox.json("check .").assert_skips("chart: its Rollout is off");
    assert_eq!(sandbox.run("check . --set canary=true --fail-on note").code, 0);
}

#[test]
#[ignore = "needs Helm"]
fn a_failure_shows_its_cause_and_no_secret() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  url: {{ .Values.url }}\n";
    let sandbox = Sandbox::with(&[("chart/templates/db-secret.yaml", secret)]).with_chart("chart");
    sandbox.write("chart/values.yaml", "url: '*swordfish'\n");
    let run = sandbox.run("check .");
    let said = run.stdout + &run.stderr;
    assert!(
        said.contains("db-secret.yaml") && !said.contains("swordfish") && !said.contains("\\n"),
        "{said}"
    );
}

#[test]
#[ignore = "needs Helm"]
fn a_chart_elsewhere_is_fetched_only_when_asked_for_and_with_the_users_credentials() {
    let site = Sandbox::with(&[]).with_chart("checkout");
    let home = ["HELM_CACHE_HOME", "HELM_CONFIG_HOME"].map(|name| (name, site.path().join("home")));
    let helm = |args: &str| {
        assert_eq!(
            run(Command::new("helm").args(args.split(' ')).envs(home.clone()).current_dir(site.path()), "")
                .code,
            0
        )
    };
    helm("package checkout");
    helm("repo index .");
    let (address, requests) = serve(&site);
    let sandbox = umbrella(&address);
    let check =
        |flags: &str| run(sandbox.command(&format!("check . --format json {flags}")).envs(home.clone()), "");

    check("").assert_skips("is not in this repository");
    assert_eq!(requests.load(Ordering::Relaxed), 0);
    check("--fetch").assert_skips("401");
    helm(&format!("repo add company {address} --username user --password pass"));
    assert_eq!(check("--fetch").places(), weight_at("prod/values.yaml:2"));

    sandbox.write("rollguard.toml", format!("[sources]\n'{address}' = '.charts'\n"));
    assert_eq!(
        sandbox.with_chart(".charts/checkout").json("check .").places(),
        weight_at("prod/values.yaml:2")
    );
}

/// Serves the files of `site` on loopback to `user:pass`. Returns the address and the number of requests.
fn serve(site: &Sandbox) -> (String, Arc<AtomicUsize>) {
    let (listener, folder, requests) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), site.path().to_owned(), Arc::<AtomicUsize>::default());
    let served = (format!("http://{}", listener.local_addr().unwrap()), requests.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            requests.fetch_add(1, Ordering::Relaxed);
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let body = std::fs::read(folder.join(&head[0].split(' ').nth(1).unwrap()[1..])).unwrap();
            let status = if head.iter().any(|line| line.ends_with("Basic dXNlcjpwYXNz")) {
                "200 OK"
            } else {
                "401 Unauthorized"
            };
            let head =
                format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    served
}
