//! What a run says that it has judged, and what not.

use policies_tests::samples::{WEIGHT_RULE, in_namespace, rollout, service};
use policies_tests::{Sandbox, run};

const PATCH: &str =
    "apiVersion: argoproj.io/v1alpha1\nkind: Rollout\nmetadata: {name: checkout}\nspec: {replicas: 20}\n";

#[test]
fn only_a_whole_run_with_a_release_says_nothing_wrong() {
    let sandbox = Sandbox::with(&[("a/rollout.yaml", &rollout("20")), ("b/service.yaml", &service("web"))]);
    assert_eq!(sandbox.run("check a").stdout, "Checked 1 object, with 1 release: nothing wrong.\n");
    assert_eq!(sandbox.run("check b").stdout, "Checked 1 object, with no Rollout or Canary: no findings.\n");
    sandbox.write("a/more.yaml", "kind: [");
    assert_eq!(
        sandbox.run("check a").stdout,
        "Checked 1 object, with 1 release: no findings. Incomplete: 1 failure.\n"
    );
}

#[test]
fn a_run_that_judges_nothing_fails() {
    let sandbox =
        Sandbox::with(&[("empty/values.yaml", "a: 1\n"), ("base/kustomization.yaml", "resources: []\n")])
            .with_chart("chart");
    for (path, why) in [
        ("-", "holds no Kubernetes object"),
        ("empty", "holds no"),
        ("chart", "helm is not on PATH"),
        ("base", "kustomize is not"),
    ] {
        let run = run(sandbox.command(&format!("check {path}")).env("PATH", ""), "");
        assert!(run.code == 2 && run.stderr.contains(why), "{run:#?}");
    }
}

#[test]
fn no_format_is_green_after_a_failure() {
    let sandbox = Sandbox::with(&[("sound.yaml", &rollout("20")), ("broken.yaml", "kind: [")]);
    for (format, sign) in [
        ("json", "\"broken.yaml:1"),
        ("junit", "<error message=\"broken.yaml:1"),
        ("sarif", "\"executionSuccessful\": false"),
        ("github", "::error title=rollguard::broken.yaml:1"),
        ("gitlab", "\"blocker\""),
        ("azure", "type=error;]broken.yaml:1"),
    ] {
        let [broken, sound] =
            [".", "sound.yaml"].map(|path| sandbox.run(&format!("check {path} --format {format}")));
        assert!(
            broken.code == 2 && broken.stdout.contains(sign) && !sound.stdout.contains(sign),
            "{broken:#?}"
        );
    }
}

#[test]
fn an_object_that_kubectl_would_lose_is_named() {
    let sound = rollout("20");
    for (text, why) in [
        (sound.replace("apiVersion", "apiversion"), "no `apiVersion`"),
        (sound.replace("kind", "Kind"), "no `kind`"),
        (sound.clone() + &service("web"), "no `---`"),
    ] {
        let sandbox = Sandbox::with(&[
            ("rollout.yaml", &text),
            ("other.yaml", &service("web")),
            ("values.yaml", "kind: Rollout\n"),
        ]);
        sandbox.json("check .").assert_skips(why);
        assert_eq!([sandbox.run("check .").code, sandbox.run("check . --fail-on note").code], [0, 1]);
    }
}

#[test]
fn a_file_that_its_kustomization_omits_is_named_and_its_patch_is_not() {
    let sandbox = Sandbox::with(&[
        ("app/kustomization.yaml", "patches: [{path: size.yaml}]\n"),
        ("app/size.yaml", PATCH),
        ("app/rollout.yaml", &rollout("120")),
    ]);
    let skips = run(sandbox.command("check . --format json").env("PATH", ""), "").skips();
    assert_eq!(
        skips,
        ["app: kustomize is not on PATH", "app/rollout.yaml: the kustomization in app does not list it"]
    );
    sandbox.json("check app/size.yaml").assert_skips("kustomize patch");
}

#[test]
fn what_is_excluded_fails_nothing() {
    let sandbox = Sandbox::with(&[
        ("apps/rollout.yaml", &rollout("20")),
        ("docs/broken.yaml", "kind: ["),
        ("apps/old-rollout.yaml", &rollout("120")),
    ]);
    let run = sandbox.json("check . --fail-on note --exclude ./docs/ --exclude old-*.yaml");
    assert_eq!(run.code, 0);
    assert_eq!(run.skips(), ["apps/old-rollout.yaml: it is excluded", "docs: it is excluded"]);
    sandbox.write("rollguard.toml", "exclude = ['docs', 'apps/old-*']\n");
    assert_eq!([sandbox.run("check .").code, sandbox.run("check docs/broken.yaml").code], [0, 0]);
}

#[test]
fn yaml_that_has_no_json_form_fails_only_an_object() {
    let sandbox = Sandbox::with(&[
        ("rollout.yaml", &rollout("20")),
        ("a.yaml", "buckets: [1, .inf]\n"),
        ("b.yaml", "~: 1\n"),
    ]);
    assert_eq!(sandbox.run("check . --fail-on note").code, 0);
    sandbox.write("rollout.yaml", rollout(".inf"));
    assert_eq!(sandbox.run("check .").code, 2);
}

#[test]
fn a_variable_that_a_pipeline_fills_in_is_named_and_is_no_error() {
    let run = Sandbox::with(&[("rollout.yaml", &rollout("${WEIGHT}"))]).json("check .");
    assert_eq!((run.code, run.findings().len()), (0, 0));
    run.assert_skips("variables");
}

#[test]
fn the_same_finding_prints_once_with_where_it_is() {
    let files = ["a", "b", "c"].map(|name| (format!("{name}.yaml"), in_namespace(name, &rollout("120"))));
    let sandbox = Sandbox::with(&files.each_ref().map(|(path, text)| (path.as_str(), text.as_str())));
    let text = sandbox.run("check .").stdout;
    assert!(
        text.matches(WEIGHT_RULE).count() == 1
            && text.contains("- Rollout c/checkout at c.yaml:23:11")
            && text.contains("3 errors"),
        "{text}"
    );
}

#[test]
fn a_matter_of_taste_is_found_and_repaired_only_when_asked_for() {
    let text = rollout("20").replace("  progressDeadlineAbort: true\n", "");
    let sandbox = Sandbox::with(&[("rollout.yaml", &text)]);
    assert_eq!((sandbox.json("check . --fix").findings().len(), sandbox.read("rollout.yaml")), (0, text));
    assert_eq!(sandbox.json("check . --enable pedantic").findings().len(), 1);
    for config in ["enable = ['pedantic']", "[severity]\n'progress/no-deadline-abort' = 'error'"] {
        sandbox.write("rollguard.toml", config);
        assert_eq!(sandbox.json("check .").findings()[0]["rule"], "progress/no-deadline-abort");
    }
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_once_and_never_out_of_the_repository() {
    let sandbox = Sandbox::with(&[
        ("repo/.git/HEAD", ""),
        ("repo/a/rollout.yaml", &rollout("20")),
        ("outside/rollout.yaml", &rollout("120")),
    ]);
    for (link, target) in [("repo/a/up", ".."), ("repo/b", "a"), ("repo/c", "../outside")] {
        std::os::unix::fs::symlink(target, sandbox.path().join(link)).unwrap();
    }
    let run = sandbox.json("check repo");
    assert_eq!((run.code, run.releases().len()), (0, 1));
    run.assert_skips("repo/c: it is a link that leads outside");
}

#[test]
fn an_object_that_is_there_to_be_copied_is_named_and_is_no_error() {
    let run = Sandbox::with(&[("rollout.yaml", &rollout("20").replace("checkout", "<app>"))]).json("check .");
    assert_eq!((run.code, run.findings().len()), (0, 0));
    run.assert_skips("placeholders");
}

#[test]
fn an_empty_result_is_reported_where_a_healthy_version_gives_one() {
    for (matcher, by_default) in
        [("code=~'5..'", 1), ("status='error'", 1), ("code!~'5..'", 0), ("app='5x'", 0)]
    {
        let template = format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: AnalysisTemplate\nmetadata: {{name: a}}\nspec:\n  metrics:\n  - name: a\n    \
             successCondition: result[0] < 1\n    provider: {{prometheus: {{address: 'http://p', query: \"requests{{{matcher}}}\"}}}}\n"
        );
        let sandbox = Sandbox::with(&[("a.yaml", &template)]);
        let counts = ["check .", "check . --enable pedantic"].map(|args| sandbox.json(args).findings().len());
        assert_eq!(counts, [by_default, 1], "{matcher}");
    }
}
