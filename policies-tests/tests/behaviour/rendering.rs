//! Folders for kustomize and Helm.

use policies_tests::samples::{WEIGHT_RULE, rollout};
use policies_tests::{Sandbox, run};

const PATCH: &str =
    "apiVersion: argoproj.io/v1alpha1\nkind: Rollout\nmetadata: {name: checkout}\nspec: {replicas: 20}\n";

fn repository() -> Sandbox {
    Sandbox::with(&[
        ("base/kustomization.yaml", "resources: [rollout.yaml]\n"),
        ("base/rollout.yaml", &rollout("120")),
        (
            "prod/kustomization.yaml",
            "resources: [../base]\nnamespace: prod\npatches: [{path: patches/size.yaml}]\n",
        ),
        ("prod/patches/size.yaml", PATCH),
        ("chart/Chart.yaml", "apiVersion: v2\nname: checkout\nversion: 1.0.0\n"),
        ("chart/values.yaml", "weight: 130\n"),
        ("chart/templates/rollout.yaml", &rollout("{{ .Values.weight }}")),
    ])
}

#[test]
fn without_the_programs_the_folders_are_skipped_with_the_pipe_to_use() {
    let run = run(repository().command("check . --format json").env("PATH", ""), "");
    assert_eq!((run.code, run.findings().len()), (0, 0));
    assert!(run.stderr.contains("`kustomize build prod | rollguard check -`"), "{run:#?}");
    assert!(run.stderr.contains("`helm template chart | rollguard check -`"), "{run:#?}");
}

#[test]
fn what_was_skipped_or_empty_fails_a_check_that_fails_on_notes() {
    for (path, note) in [(".", "skipped prod"), ("-", "holds no Kubernetes object")] {
        let check = |flags| run(repository().command(&format!("check {path} {flags}")).env("PATH", ""), "");
        let (lenient, strict) = (check("--fail-on warning"), check("--fail-on note"));
        assert!((lenient.code, strict.code) == (0, 1) && lenient.stderr.contains(note), "{lenient:#?}");
    }
}

#[test]
fn a_patch_is_never_judged_whole() {
    for path in ["prod/patches", "prod/patches/size.yaml"] {
        let run = repository().run(&format!("check {path} --format json"));
        assert!(run.findings().is_empty() && run.stderr.contains("kustomize patch"), "{run:#?}");
    }
}

#[test]
fn remote_resources_are_not_fetched() {
    let sandbox = repository();
    for remote in [
        "resources: ['https://git.invalid/base']",
        "resources: ['deploy@git.invalid:base']",
        "configMapGenerator: [{name: a, files: ['key=https://files.invalid/a']}]",
    ] {
        sandbox.write("base/kustomization.yaml", remote);
        let run = run(sandbox.command("check prod").env("PATH", ""), "");
        assert!(run.code == 0 && run.stderr.contains("remote resources"), "{run:#?}");
    }
}

#[test]
#[ignore = "needs kustomize and helm on PATH; .ci/run provides them"]
fn the_real_programs_render_overlays_and_charts() {
    let sandbox = repository();
    let findings = sandbox.run("check . --format json").problems();
    let files: Vec<_> = findings.iter().map(|finding| finding["file"].as_str().unwrap()).collect();
    assert_eq!(files, ["chart (helm template)", "prod (kustomize build)"]);
    assert!(findings.iter().all(|finding| finding["rule"] == WEIGHT_RULE));
    assert!(
        sandbox
            .run("check prod --format github")
            .stdout
            .starts_with("::error file=prod/kustomization.yaml,line=1,")
    );
}

#[test]
#[ignore = "needs kustomize on PATH; .ci/run provides it"]
fn a_failure_is_explained_unless_that_could_show_a_secret() {
    let failure = |kustomization| Sandbox::with(&[("kustomization.yaml", kustomization)]).run("check .");
    assert!(failure("resources: [missing.yaml]").stderr.contains("missing.yaml"));
    let run = failure("secretGenerator: [{name: a, literals: ['password: hunter2']}]");
    assert!(run.code == 2 && !run.stderr.contains("hunter2"), "{run:#?}");
}
