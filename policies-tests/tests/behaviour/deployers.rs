//! Argo CD and Flux, with folders of plain manifests. `rendering` has what needs Helm or kustomize.

use policies_tests::Sandbox;
use policies_tests::gitops::{REPOSITORY, application, flux_kustomization};
use policies_tests::samples::{WEIGHT_RULE, rollout};

const AUTOSCALER: &str = "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: checkout}\nspec:\n  \
    scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: checkout}\n  minReplicas: 10\n  maxReplicas: 20\n";

fn application_set(generator: &str, name: &str, path: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all}}\nspec:\n  generators: [{generator}]\n  template:\n    \
         metadata: {{name: '{name}'}}\n    spec:\n      source: {{repoURL: '{REPOSITORY}', path: '{path}'}}\n      destination: {{namespace: '{name}'}}\n"
    )
}

#[test]
fn a_folder_is_judged_once_for_each_application_and_not_on_its_own() {
    let sandbox = Sandbox::with(&[
        ("argocd/dev.yaml", &application("dev", "path: app", "")),
        ("argocd/prod.yaml", &application("prod", "path: app", "")),
        ("app/rollout.yaml", &rollout("120")),
    ]);
    let run = sandbox.json("check .");
    assert_eq!(run.releases(), ["dev/checkout by dev", "prod/checkout by prod"]);
    assert_eq!(run.places(), vec![format!("{WEIGHT_RULE} app/rollout.yaml:22"); 2]);
    assert_eq!(sandbox.run("check . --format github").stdout.lines().count(), 1);
}

#[test]
fn a_directory_source_takes_the_files_that_argo_cd_takes() {
    let named = |name: &str| rollout("20").replace("checkout", name);
    let sandbox = Sandbox::with(&[
        ("app/a.yaml", &named("a")),
        ("app/more/b.yaml", &named("b")),
        ("app/more/c.yml", &named("c")),
    ]);
    for (options, expected) in [
        ("{}", "a"),
        ("{recurse: true}", "abc"),
        ("{recurse: true, exclude: 'more/*'}", "a"),
        ("{recurse: true, include: '{a.*,*.yml}'}", "ac"),
    ] {
        sandbox.write("shop.yaml", application("shop", &format!("path: app, directory: {options}"), ""));
        assert_eq!(
            sandbox.json("check shop.yaml").releases(),
            Vec::from_iter(expected.chars().map(|name| format!("shop/{name} by shop")))
        );
    }
}

#[test]
fn an_app_of_apps_that_deploys_itself_gives_each_release_once() {
    let run = Sandbox::with(&[
        ("argocd/root.yaml", &application("root", "path: argocd", "")),
        ("argocd/prod.yaml", &application("prod", "path: app", "")),
        ("app/rollout.yaml", &rollout("20")),
    ])
    .run("check .");
    assert_eq!(run.stdout, "Checked 3 objects, with 1 release: nothing wrong.\n");
}

#[test]
fn only_the_application_that_deploys_an_object_is_its_owner() {
    let sandbox = Sandbox::with(&[
        ("argocd/dev.yaml", &application("dev", "path: app", "syncPolicy: {automated: {selfHeal: true}}")),
        ("argocd/prod.yaml", &application("prod", "path: app", "")),
        ("app/rollout.yaml", &rollout("20")),
        ("app/autoscaler.yaml", AUTOSCALER),
    ]);
    let problems = sandbox.json("check .").problems();
    let found: Vec<_> = problems.iter().map(|found| [&found["rule"], &found["by"]["name"]]).collect();
    assert_eq!(found, [["conflict/self-heal-replicas", "dev"]]);
}

#[test]
fn a_repair_is_made_once_in_a_file_that_two_applications_deploy() {
    let sandbox = Sandbox::with(&[
        ("argocd/dev.yaml", &application("dev", "path: app", "")),
        ("argocd/prod.yaml", &application("prod", "path: app", "")),
        ("app/rollout.yaml", &rollout("20").replace("setWeight", "setweight")),
    ]);
    assert_eq!((sandbox.run("check . --fix").code, sandbox.read("app/rollout.yaml")), (0, rollout("20")));
}

#[test]
fn a_generator_that_needs_a_server_is_named_until_the_config_supplies_it() {
    let sandbox = Sandbox::with(&[
        ("all.yaml", &application_set("{clusters: {}}", "{{name}}", "app")),
        ("app/rollout.yaml", &rollout("20")),
    ]);
    sandbox.json("check .").assert_skips("all.yaml: ApplicationSet all");
    sandbox.write("rollguard.toml", "[generators]\nclusters = [{name = 'east'}, {name = 'west'}]\n");
    let run = sandbox.json("check .");
    assert_eq!(
        (run.releases(), run.skips().len()),
        (vec!["east/checkout by east".to_owned(), "west/checkout by west".to_owned()], 0)
    );
}

#[test]
fn a_git_generator_reads_the_repository() {
    let generator = format!("{{git: {{repoURL: '{REPOSITORY}', directories: [{{path: 'apps/*'}}]}}}}");
    let sandbox = Sandbox::with(&[
        ("all.yaml", &application_set(&generator, "{{path.basename}}", "{{path}}")),
        ("apps/cart/rollout.yaml", &rollout("20")),
    ]);
    assert_eq!(sandbox.json("check .").releases(), ["cart/checkout by cart"]);
    sandbox.edit("all.yaml", "apps/*", "services/*");
    sandbox.json("check .").assert_skips("match nothing");
}

#[test]
fn each_flux_cluster_has_its_own_kustomization_of_one_name() {
    let sandbox = Sandbox::with(&[
        ("clusters/dev/apps.yaml", &flux_kustomization("apps", "./apps", "")),
        ("clusters/prod/apps.yaml", &flux_kustomization("apps", "./apps", "")),
        ("apps/shop/rollout.yaml", &rollout("20")),
    ]);
    assert_eq!(sandbox.json("check .").releases(), ["checkout by apps"; 2]);
}

#[test]
fn another_repository_is_named_until_it_is_mapped() {
    let sandbox = Sandbox::with(&[
        ("prod.yaml", &application("prod", "path: app", "")),
        ("app/x.yaml", ""),
        (".shared/app/rollout.yaml", &rollout("20")),
    ])
    .committed();
    sandbox.git("remote add origin git@git.example.com:shop/other.git");
    sandbox.json("check .").assert_skips("app of git.example.com/shop/gitops is not in this repository");
    sandbox.write("rollguard.toml", format!("[sources]\n'{REPOSITORY}' = '.shared'\n"));
    assert_eq!(sandbox.json("check .").releases(), ["prod/checkout by prod"]);
}

#[test]
fn no_path_in_a_repository_leads_out_of_it() {
    let sandbox = Sandbox::with(&[("repo/.git/HEAD", ""), ("outside/rollout.yaml", &rollout("120"))]);
    for (source, config) in
        [("path: ../outside", ""), ("path: .", "[sources]\n'git.example.com/shop/gitops' = '../outside'\n")]
    {
        sandbox.write("repo/prod.yaml", application("prod", source, ""));
        sandbox.write("repo/rollguard.toml", config);
        let run = sandbox.json("check repo --config repo/rollguard.toml");
        assert!(run.releases().is_empty(), "{run:#?}");
        run.assert_skips("outside the repository");
    }
}

#[test]
fn of_a_deployed_folder_only_the_named_files_are_judged() {
    let sandbox = Sandbox::with(&[
        ("app/shop.yaml", &application("shop", "path: app", "")),
        ("app/a.yaml", &rollout("20")),
        ("app/b.yaml", &rollout("20").replace("checkout", "cart")),
    ]);
    assert_eq!(sandbox.json("check app/shop.yaml app/a.yaml").releases(), ["shop/checkout by shop"]);
    assert_eq!(sandbox.json("check app/shop.yaml").releases().len(), 2);
}
