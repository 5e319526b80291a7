//! Kustomizations that nothing deploys.

use std::process::Command;

use policies_tests::samples::{blue_green, rollout, service};
use policies_tests::{Sandbox, binary, run};

use super::weight_at;

const TRANSFORM: &str =
    "configurations: ['https://argoproj.github.io/argo-rollouts/features/kustomize/rollout-transform.yaml']";
const SCHEMA: &str = "openapi: {path: 'https://raw.githubusercontent.com/argoproj/argo-schema-generator/main/schema/argo_all_k8s_kustomize_schema.json'}";
const HEAD: &str = "apiVersion: argoproj.io/v1alpha1\nkind: Rollout\nmetadata: {name: checkout}\n";

fn overlay(objects: &str, more: &str) -> Sandbox {
    Sandbox::with(&[
        ("base/kustomization.yaml", "resources: [all.yaml]\n"),
        ("base/all.yaml", objects),
        ("prod/kustomization.yaml", &format!("resources:\n- ../base\n{more}\n")),
    ])
}

fn with_service() -> String {
    format!("{}---\n{}", blue_green("checkout"), service("checkout"))
}

#[test]
#[ignore = "needs kustomize"]
fn a_finding_goes_to_the_base_or_to_the_patch_that_caused_it() {
    assert_eq!(
        overlay(&rollout("120"), "namePrefix: prod-").json("check .").places(),
        weight_at("base/all.yaml:22")
    );
    let sandbox = overlay(&rollout("20"), "patches: [{path: ../steps.yaml}]");
    sandbox.write("steps.yaml", format!("{HEAD}spec:\n  strategy:\n    canary:\n      steps:\n        - setWeight: 130\n        - pause: {{}}\n"));
    assert_eq!(sandbox.json("check .").places(), weight_at("steps.yaml:8"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_prefix_strands_a_reference_unless_argo_rollouts_own_configuration_is_loaded() {
    let rules = |more: &str| {
        overlay(&with_service(), &format!("namePrefix: prod-\ncommonLabels: {{}}\n{more}")).json("check .")
    };
    assert!(rules("").places()[0].starts_with("kustomize/stranded-reference base/all.yaml"));
    let mended = rules(TRANSFORM);
    assert_eq!((mended.findings(), mended.skips()), (vec![], vec![]));
}

#[test]
#[ignore = "needs kustomize"]
fn a_merge_patch_wipes_a_container_unless_argo_rollouts_own_schema_is_loaded() {
    let places = |more: &str| {
        let sandbox = overlay(&rollout("20"), &format!("patches: [{{path: image.yaml}}]\n{more}"));
        sandbox.write(
            "prod/image.yaml",
            format!(
                "{HEAD}spec: {{template: {{spec: {{containers: [{{name: app, image: 'checkout:2'}}]}}}}}}\n"
            ),
        );
        let run = sandbox.json("check .");
        assert_eq!(run.releases(), ["checkout"]);
        run.places()
    };
    assert!(places("").contains(&"kustomize/container-replaced prod/image.yaml:4".to_owned()));
    assert_eq!(places(SCHEMA), [""; 0]);
}

#[test]
#[ignore = "needs kustomize"]
fn the_function_sees_the_references_as_the_build_will_leave_them() {
    let function = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: rollguard\n  annotations:\n    config.kubernetes.io/function: 'exec: {{path: {}, args: [krm, --require-references]}}'\n",
        binary().display()
    );
    let build = |more: &str| {
        let sandbox =
            overlay(&with_service(), &format!("namePrefix: prod-\ntransformers: [function.yaml]\n{more}"));
        sandbox.write("prod/function.yaml", &function);
        sandbox.write("prod/names.yaml", "nameReference: [{kind: Service, fieldSpecs: [{kind: Rollout, path: spec/strategy/blueGreen/activeService}]}]");
        run(
            Command::new("kustomize")
                .args(["build", "--enable-alpha-plugins", "--enable-exec"])
                .arg(sandbox.path().join("prod")),
            "",
        )
    };
    let (stranded, mended) = (build(""), build("configurations: [names.yaml]"));
    assert!(
        stranded.stderr.contains("kustomize/stranded-reference") && mended.code == 0,
        "{stranded:#?} {mended:#?}"
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_remote_base_is_named_and_the_rest_is_judged() {
    let sandbox = overlay(&rollout("120"), "- https://bot:hunter2@git.invalid/shop/bases//web?ref=v1");
    let run = sandbox.json("check .");
    run.assert_skips("prod: the remote resource git.invalid/shop/bases/web is left out");
    assert_eq!(run.places(), weight_at("base/all.yaml:22"));
    sandbox.write("rollguard.toml", "[sources]\n'git.invalid/shop/bases' = '.bases'\n");
    sandbox.write(".bases/web/kustomization.yaml", "resources: [service.yaml]\n");
    sandbox.write(".bases/web/service.yaml", service("checkout"));
    assert!(sandbox.run("check .").stdout.contains("Checked 2 objects"));
}

#[test]
#[ignore = "needs kustomize"]
fn two_overlays_do_not_overlap() {
    let deployment =
        rollout("20").replace("argoproj.io/v1alpha1", "apps/v1").replace("Rollout", "Deployment");
    let deployment = deployment.split("  strategy").next().unwrap();
    let sandbox = overlay(&rollout("20"), "namespace: shop");
    sandbox.write("dev/kustomization.yaml", "namespace: shop\nresources: [deployment.yaml]\n");
    sandbox.write("dev/deployment.yaml", deployment);
    assert_eq!(sandbox.json("check .").places(), [""; 0]);
    sandbox.edit("prod/kustomization.yaml", "- ../base", "- ../base\n- ../dev");
    assert!(sandbox.json("check .").places()[0].starts_with("conflict/overlapping-selectors"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_chart_in_a_kustomization_is_rendered() {
    let sandbox = Sandbox::with(&[(
        "kustomization.yaml",
        "helmCharts:\n- name: checkout\n  valuesInline:\n    weight: 120\n",
    )])
    .with_chart("charts/checkout");
    assert_eq!(sandbox.json("check .").places(), weight_at("kustomization.yaml:4"));
}

#[test]
#[ignore = "needs kustomize"]
fn a_failure_shows_its_cause_and_no_secret() {
    for (more, cause) in [
        ("- sealed-secret.yaml", "prod/sealed-secret.yaml does not exist"),
        ("- /etc/hosts", "outside the repository"),
        ("- ../prod", "builds on itself"),
        ("secretGenerator: [{name: a, literals: ['password: hunter2']}]", "literal"),
    ] {
        let run = overlay(&rollout("20"), more).run("check .");
        assert!(run.code == 2 && run.stderr.contains(cause) && !run.stderr.contains("hunter2"), "{run:#?}");
    }
}
