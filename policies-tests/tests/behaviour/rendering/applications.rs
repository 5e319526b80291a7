//! Argo CD's Applications.

use policies_tests::Sandbox;
use policies_tests::gitops::{REPOSITORY, application};
use policies_tests::samples::rollout;

use super::weight_at;

fn with_helm(options: &str) -> Sandbox {
    let sandbox =
        Sandbox::with(&[("envs/bad.yaml", "# Prod.\nweight: 120\n"), ("envs/good.yaml", "weight: 30\n")])
            .with_chart("chart");
    sandbox.write("prod.yaml", application("prod", &format!("path: chart, helm: {{\n    {options}}}"), ""));
    sandbox
}

#[test]
#[ignore = "needs Helm"]
fn values_rank_as_in_argo_cd_and_a_finding_goes_to_the_one_that_wins() {
    for (options, place) in [
        ("valueFiles: [../envs/good.yaml, /envs/bad.yaml]", Some("envs/bad.yaml:2")),
        ("valueFiles: [/envs/bad.yaml, /envs/good.yaml]", None),
        ("valueFiles: ['/envs/b*.yaml', gone.yaml], ignoreMissingValueFiles: true", Some("envs/bad.yaml:2")),
        ("valueFiles: [/envs/bad.yaml], values: 'weight: 30'", None),
        ("values: 'weight: 30',\n    valuesObject: {weight: 130}", Some("prod.yaml:8")),
        ("values: 'weight: 130', valuesObject: {other: 1}", None),
        ("valuesObject: {weight: 30},\n    parameters: [{name: weight, value: '130'}]", Some("prod.yaml:8")),
    ] {
        let run = with_helm(options).json("check .");
        assert_eq!(
            (run.places(), run.skips()),
            (place.map(weight_at).unwrap_or_default(), vec![]),
            "{options}"
        );
        assert_eq!(run.releases(), ["prod/checkout by prod"]);
    }
}

#[test]
#[ignore = "needs Helm"]
fn a_finding_in_a_block_of_values_goes_to_its_line_in_every_format() {
    let sandbox = Sandbox::with(&[]).with_chart("chart");
    let source = format!(
        "source:\n    repoURL: {REPOSITORY}\n    path: chart\n    helm:\n      values: |\n        image: a:1\n        weight: 120\n"
    );
    sandbox
        .write("prod.yaml", application("prod", "", "").split("source").next().unwrap().to_owned() + &source);
    assert_eq!(sandbox.json("check .").places(), weight_at("prod.yaml:12"));
    let annotation = sandbox.run("check . --format github").stdout;
    assert!(
        annotation.starts_with("::error file=prod.yaml,line=12,")
            && annotation.contains("deployed by Application prod"),
        "{annotation}"
    );
}

#[test]
#[ignore = "needs Helm"]
fn values_may_come_from_a_second_source() {
    let sandbox = with_helm("valueFiles: [$values/envs/bad.yaml]");
    sandbox.edit(
        "prod.yaml",
        "source: {",
        &format!("sources:\n  - {{repoURL: '{REPOSITORY}', ref: values}}\n  - {{"),
    );
    assert_eq!(sandbox.json("check .").places(), weight_at("envs/bad.yaml:2"));
}

#[test]
#[ignore = "needs Helm"]
fn a_values_file_that_is_missing_or_outside_fails_the_run() {
    for (file, why) in
        [("gone.yaml", "chart/gone.yaml does not exist"), ("../../etc/hosts", "outside the repository")]
    {
        let run = with_helm(&format!("valueFiles: [{file}]")).run("check .");
        assert!(
            run.code == 2 && run.stderr.contains("Application argocd/prod") && run.stderr.contains(why),
            "{run:#?}"
        );
    }
}

#[test]
#[ignore = "needs Helm"]
fn no_value_becomes_a_flag_or_reads_a_file() {
    let outside = Sandbox::with(&[("weight", "120")]);
    let folder = outside.path().display();
    for options in [
        format!("releaseName: '--output-dir={folder}'"),
        format!("parameters: [{{name: '--output-dir={folder}', value: x}}]"),
        format!("fileParameters: [{{name: 'weight={folder}/weight,b', path: values.yaml}}]"),
    ] {
        assert_eq!(with_helm(&options).json("check .").places(), [""; 0]);
        assert_eq!(policies_tests::files_below(outside.path()).len(), 1);
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs Helm"]
fn identical_inputs_are_rendered_once() {
    let sandbox = with_helm("releaseName: shop");
    sandbox.write(
        "west.yaml",
        sandbox.read("prod.yaml").replace("name: prod", "name: west").replace("in-cluster", "west"),
    );
    let (run, renders) = super::counting_renders(&sandbox, "check . --format json");
    assert_eq!((run.releases().len(), renders), (2, 1));
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_options_edit_the_kustomization() {
    let options = "path: app, kustomize: {namePrefix: eu-, namespace: eu, images: ['checkout:2'], patches: [{target: {kind: Rollout},\n    \
                   patch: '- {op: replace, path: /spec/strategy/canary/steps/0/setWeight, value: 120}'}]}";
    let sandbox = Sandbox::with(&[
        ("prod.yaml", &application("prod", options, "")),
        ("app/kustomization.yaml", "namePrefix: base-\nresources: [rollout.yaml]\n"),
        ("app/rollout.yaml", &rollout("20")),
    ]);
    let run = sandbox.json("check .");
    assert_eq!(
        (run.releases(), run.places()),
        (vec!["eu/eu-checkout by prod".to_owned()], weight_at("prod.yaml:7"))
    );
}

#[test]
#[ignore = "needs Helm"]
fn the_applications_that_a_chart_makes_are_followed_with_its_deployed_values() {
    let sandbox = with_helm("valueFiles: ['/envs/{{ .Values.env }}.yaml']");
    sandbox.write("apps/templates/prod.yaml", sandbox.read("prod.yaml"));
    sandbox.write("apps/Chart.yaml", "apiVersion: v2\nname: apps\nversion: 1.0.0\n");
    sandbox.write("apps/values.yaml", "env: bad\n");
    sandbox.write("prod.yaml", application("root", "path: apps, helm: {valuesObject: {env: good}}", ""));
    let run = sandbox.json("check .");
    assert_eq!((run.code, run.releases()), (0, vec!["prod/checkout by prod".to_owned()]));
}

#[test]
#[ignore = "needs Helm"]
fn encrypted_values_are_named_and_the_rest_is_judged() {
    let sandbox = with_helm("valueFiles: [/envs/bad.yaml, 'secrets://secrets.yaml']");
    let run = sandbox.json("check .");
    assert_eq!(run.places(), weight_at("envs/bad.yaml:2"));
    run.assert_skips("encrypted values");
    sandbox.write("chart/templates/secret.yaml", "password: {{ .Values.database.password }}");
    assert_eq!(sandbox.run("check prod.yaml").stdout.matches("skipped").count(), 2);
}
