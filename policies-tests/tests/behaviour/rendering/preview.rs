//! `preview` of charts and overlays.

use policies_tests::Sandbox;
use policies_tests::gitops::application;
use policies_tests::samples::rollout;

use super::weight_at;

/// One chart, deployed by an Application for each of `envs/0.yaml` and so on.
fn fleet(count: usize) -> Sandbox {
    let sandbox = Sandbox::with(&[]).with_chart("chart");
    for number in 0..count {
        let source =
            format!("path: chart, targetRevision: main, helm: {{valueFiles: [/envs/{number}.yaml]}}");
        sandbox.write(&format!("argocd/{number}.yaml"), application(&format!("shop-{number}"), &source, ""));
        sandbox.write(&format!("envs/{number}.yaml"), "image: checkout:1\nweight: 20\n");
    }
    sandbox
}

#[cfg(unix)]
#[test]
#[ignore = "needs Helm"]
fn one_edited_values_file_among_eighty_costs_two_renders() {
    let sandbox = fleet(80).committed();
    sandbox.edit("envs/7.yaml", "checkout:1", "checkout:2");
    let (run, renders) = super::counting_renders(&sandbox, "preview --base main --format json");
    assert_eq!((run.releases(), renders), (vec!["shop-7/checkout by shop-7 starts".to_owned()], 2));
}

#[test]
#[ignore = "needs Helm"]
fn an_edit_to_the_chart_reaches_every_release_of_it() {
    let sandbox = fleet(2).committed();
    sandbox.edit("chart/templates/rollout.yaml", "5m", "1m");
    assert_eq!(
        sandbox.json("preview --base main").releases(),
        ["shop-0/checkout by shop-0 settings", "shop-1/checkout by shop-1 settings"]
    );
    sandbox.edit("envs/1.yaml", "20", "120");
    let run = sandbox.json("preview --base main");
    assert_eq!((run.code, run.places()), (1, weight_at("envs/1.yaml:2")));
}

#[test]
#[ignore = "needs Helm"]
fn an_edit_to_a_shared_object_reaches_the_release_that_names_it() {
    let sandbox = fleet(2);
    sandbox.edit(
        "chart/templates/rollout.yaml",
        "          image:",
        "          envFrom: [{configMapRef: {name: {{ .Values.map | default \"own\" }}}}]\n          image:",
    );
    sandbox.write("envs/1.yaml", "map: shared\n");
    sandbox.write("argocd/shared.yaml", application("shared", "path: shared", ""));
    sandbox.write(
        "shared/map.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shared, namespace: shop-1}\ndata: {mode: a}\n",
    );
    let sandbox = sandbox.committed();
    sandbox.edit("shared/map.yaml", "mode: a", "mode: b");
    assert_eq!(sandbox.json("preview --base main").releases(), ["shop-1/checkout by shop-1 direct"]);
}

#[test]
#[ignore = "needs Helm"]
fn a_change_that_repairs_the_base_passes_and_one_that_breaks_it_does_not() {
    let sandbox = fleet(1);
    sandbox.write("envs/0.yaml", "weight: [");
    let sandbox = sandbox.committed();
    sandbox.write("envs/0.yaml", "weight: 20\n");
    let repaired = sandbox.json("preview --base main");
    repaired.assert_skips("the base does not render");
    let sandbox = sandbox.committed();
    sandbox.write("envs/0.yaml", "weight: [");
    let broken = sandbox.json("preview --base main");
    assert_eq!(
        [(repaired.code, repaired.releases()), (broken.code, broken.releases())],
        [(0, vec![]), (2, vec![])]
    );
}

#[test]
#[ignore = "needs Helm"]
fn a_move_to_another_revision_is_named() {
    let sandbox = fleet(1).committed();
    sandbox.edit("argocd/0.yaml", "targetRevision: main", "targetRevision: v2");
    sandbox.json("preview --base main").assert_skips("moves to another revision");
}

#[test]
#[ignore = "needs kustomize"]
fn an_overlay_starts_a_release_or_is_refused() {
    let sandbox = Sandbox::with(&[
        ("base/rollout.yaml", &rollout("20")),
        ("base/kustomization.yaml", "resources: [rollout.yaml]\n"),
        ("dev/kustomization.yaml", "resources: [../base]\nnamespace: dev\n"),
        ("prod/kustomization.yaml", "resources: [../base]\nnamespace: prod\n"),
    ])
    .committed();
    sandbox.edit(
        "prod/kustomization.yaml",
        "namespace",
        "images: [{name: checkout, newTag: '2'}]\nnamespace",
    );
    sandbox.edit(
        "dev/kustomization.yaml",
        "namespace",
        "labels: [{pairs: {app: x}, fields: [{kind: Rollout, path: spec/selector/matchLabels}]}]\nnamespace",
    );
    assert_eq!(
        sandbox.json("preview --base main").releases(),
        ["dev/checkout refused", "prod/checkout starts"]
    );
}

#[test]
#[ignore = "needs Helm"]
fn a_dependency_that_git_ignores_is_in_both_revisions() {
    let sandbox = Sandbox::with(&[
        (".gitignore", "charts/\n"),
        ("prod/Chart.yaml", "apiVersion: v2\nname: prod\nversion: 1.0.0\n"),
    ]);
    let run = sandbox.with_chart("prod/charts/checkout").committed().json("preview --base main");
    assert_eq!((run.code, run.releases(), run.skips()), (0, vec![], vec![]));
}
