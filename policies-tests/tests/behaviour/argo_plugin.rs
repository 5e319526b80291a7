//! A Rollout that uses rollguard's own router is judged as one that uses `istio:`.

use policies_tests::Sandbox;
use policies_tests::samples::with_tcp_route;
use serde_json::Value;

const BUILT_IN: &str = "        istio:
          virtualService:
            name: checkout
            routes:
              - primary
";
const PLUGIN: &str = "        plugins:
          rollguard/istio:
            virtualService:
              name: checkout
              routes:
                - primary
";
const REGISTERED: &str = "apiVersion: v1
kind: ConfigMap
metadata: {name: argo-rollouts-config, namespace: argo-rollouts}
data:
  trafficRouterPlugins: '[{name: rollguard/istio, location: \"file:///plugin\"}]'
";

fn moved() -> String {
    with_tcp_route().replace(BUILT_IN, PLUGIN)
}

fn rules_broken_by(manifests: &str) -> Vec<Value> {
    let problems = Sandbox::with(&[("a.yaml", manifests)]).run("check . --format json").problems();
    problems.iter().map(|finding| finding["rule"].clone()).collect()
}

#[test]
fn fix_moves_the_block_only_where_the_controller_has_the_plugin() {
    let sandbox = Sandbox::with(&[("a.yaml", &with_tcp_route())]);
    assert_eq!((sandbox.run("check . --fix").code, sandbox.read("a.yaml")), (1, with_tcp_route()));

    sandbox.write("argo.yaml", REGISTERED);
    assert_eq!((sandbox.run("check . --fix").code, sandbox.read("a.yaml")), (0, moved()));
}

#[test]
fn its_settings_and_routes_are_judged() {
    assert_eq!(rules_broken_by(&moved()), [] as [Value; 0]);
    assert_eq!(rules_broken_by(&moved().replace("- primary", "- other")), ["routing/route-not-found"]);
    assert!(!rules_broken_by(&moved().replace("virtualService:", "virtualServise:")).is_empty());
}

#[test]
fn plans_and_patches_are_those_of_the_built_in_router() {
    let answer = |manifests: &str, args| Sandbox::with(&[("a.yaml", manifests)]).run(args).json();
    let patch = "weights . --set 30 --patch --format json";
    assert_eq!(answer(&moved(), patch), answer(&with_tcp_route(), patch));

    let plan = |manifests: &str| {
        answer(manifests, "plan . --format json --argo-version none")["plans"][0]["stages"].clone()
    };
    assert!(plan(&moved()).is_array());
    assert_eq!(plan(&moved()), plan(&with_tcp_route()));
}
