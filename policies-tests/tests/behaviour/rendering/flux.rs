//! Flux's Kustomizations and HelmReleases.

use policies_tests::Sandbox;
use policies_tests::gitops::flux_kustomization;
use policies_tests::samples::rollout;

use super::weight_at;

fn config_map(key: &str, value: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: settings, namespace: flux-system}}\ndata:\n  {key}: '{value}'\n"
    )
}

fn helm_release(more: &str) -> Sandbox {
    let release = format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: shop, namespace: flux-system}}\nspec:\n  \
         chart: {{spec: {{chart: ./chart, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}\n  {more}\n"
    );
    Sandbox::with(&[("shop.yaml", &release), ("settings.yaml", &config_map("values.yaml", "weight: 120"))])
        .with_chart("chart")
}

#[test]
#[ignore = "needs kustomize"]
fn each_cluster_fills_in_its_own_variables() {
    let apps = flux_kustomization(
        "apps",
        "./apps",
        "targetNamespace: shop\n  postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}",
    );
    let sandbox = Sandbox::with(&[("apps/rollout.yaml", &rollout("${WEIGHT}"))]);
    for (cluster, weight) in [("dev", "20"), ("prod", "120")] {
        sandbox.write(&format!("clusters/{cluster}/apps.yaml"), &apps);
        sandbox.write(
            &format!("clusters/{cluster}/settings.yaml"),
            flux_kustomization("settings", &format!("./settings/{cluster}"), ""),
        );
        sandbox.write(&format!("settings/{cluster}/kustomization.yaml"), "resources: [map.yaml]\n");
        sandbox.write(&format!("settings/{cluster}/map.yaml"), config_map("WEIGHT", weight));
    }
    let run = sandbox.json("check .");
    assert_eq!(
        (run.places(), run.releases()),
        (weight_at("settings/prod/map.yaml:5"), vec!["shop/checkout by apps".to_owned(); 2])
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_variable_that_only_the_cluster_has_is_named_and_is_no_error() {
    let apps =
        flux_kustomization("apps", "./apps", "postBuild: {substituteFrom: [{kind: Secret, name: settings}]}");
    let run =
        Sandbox::with(&[("flux.yaml", &apps), ("apps/rollout.yaml", &rollout("${WEIGHT}"))]).json("check .");
    assert_eq!((run.code, run.releases().len()), (0, 1));
    run.assert_skips("WEIGHT");
}

#[test]
#[ignore = "needs Helm"]
fn inline_values_outrank_those_of_a_config_map() {
    let from = "valuesFrom: [{kind: ConfigMap, name: settings}]";
    assert_eq!(helm_release(from).json("check .").places(), weight_at("settings.yaml:5"));
    assert_eq!(
        helm_release(&format!("{from}\n  values: {{weight: 30}}")).run("check . --fail-on note").code,
        0
    );
    helm_release(&from.replace("settings", "gone")).json("check .").assert_skips("ConfigMap gone");
}

#[test]
#[ignore = "needs Helm and kustomize"]
fn a_post_renderer_is_applied() {
    let patch = "postRenderers: [{kustomize: {patches: [{target: {kind: Rollout}, patch: '- {op: replace, path: /spec/strategy/canary/steps/0/setWeight, value: 130}'}]}}]";
    let run = helm_release(&format!("targetNamespace: prod\n  {patch}")).json("check .");
    assert_eq!(
        (run.places(), run.releases()),
        (weight_at("shop.yaml:7"), vec!["prod/checkout by shop".to_owned()])
    );
}
