//! The unrelated tcp route, judged by every rule at once.

use std::fs;

use policies_tests::{repository, rollguard, run};
use serde_json::Value;

const UNUSED_PORT_ROUTE: &str = "  tcp:
    - match: [{port: 65535}]
      route:
        - {destination: {host: checkout, subset: stable}, weight: 100}
        - {destination: {host: checkout, subset: canary}, weight: 0}
";

fn with_unrelated_tcp_route() -> String {
    let case = repository("policies-tests/cases/check/istio-unrelated-tcp-route/faulty.yaml");
    fs::read_to_string(case).unwrap()
}

fn problems(manifests: &str, argo_version: &str) -> Vec<Value> {
    run(&mut rollguard(["check", "-", "--format", "json", "--argo-version", argo_version]), manifests)
        .problems()
}

#[test]
fn only_the_releases_that_adopt_it_fail() {
    let manifests = with_unrelated_tcp_route();
    for version in ["1.3", "none"] {
        assert_eq!(problems(&manifests, version), [] as [Value; 0], "{version}");
    }
    for version in ["1.4", "1.9"] {
        let found = problems(&manifests, version);
        let places: Vec<_> =
            found.iter().map(|finding| (finding["rule"].as_str(), finding["path"].as_str())).collect();
        assert_eq!(places, [(Some("istio/unrelated-route"), Some("/spec/tcp/0"))], "{version}");
    }
}

#[test]
fn listing_an_unused_port_is_a_way_out() {
    let mended = with_unrelated_tcp_route()
        .replace("  tcp:\n", UNUSED_PORT_ROUTE)
        .replace("            routes:\n", "            tcpRoutes: [{port: 65535}]\n            routes:\n");
    assert_eq!(problems(&mended, "1.9"), [] as [Value; 0]);
}
