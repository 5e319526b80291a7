//! `rollguard preview`, on plain manifests in real Git repositories.

use std::fs;

use policies_tests::samples::{WEIGHT_RULE, blue_green, in_namespace, rollout, service};
use policies_tests::{Sandbox, files_below};

const PREVIEW: &str = "preview --base main";

fn shop() -> Sandbox {
    Sandbox::with(&[
        ("rollout.yaml", &rollout("20")),
        ("other.yaml", &rollout("20").replace("checkout", "cart")),
    ])
    .committed()
}

#[test]
fn each_edit_has_its_effect_and_an_untouched_release_is_left_out() {
    for (old, new, effect, code) in [
        ("checkout:1", "checkout:2", "starts", 0),
        ("replicas: 10", "replicas: 20", "direct", 0),
        ("5m", "1m", "settings", 0),
        ("setWeight: 20", "setWeight: 120", "refused", 1),
    ] {
        let sandbox = shop();
        sandbox.edit("rollout.yaml", old, new);
        let run = sandbox.json(PREVIEW);
        assert_eq!((run.releases(), run.code), (vec![format!("checkout {effect}")], code));
    }
}

#[test]
fn a_release_is_created_or_removed_by_its_name_and_not_by_its_file() {
    let sandbox = shop();
    sandbox.git("mv rollout.yaml moved.yaml");
    assert_eq!(sandbox.run(PREVIEW).stdout, "No release is touched. No new findings.\n");
    sandbox.edit("other.yaml", "cart", "basket");
    assert_eq!(sandbox.json(PREVIEW).releases(), ["cart removed", "basket created"]);
}

#[test]
fn an_old_fault_stays_old_when_it_moves_and_is_counted_when_it_is_fixed() {
    let sandbox = Sandbox::with(&[("rollout.yaml", &rollout("120")), ("broken.yaml", "kind: [")]).committed();
    sandbox.edit(
        "rollout.yaml",
        "      steps:\n",
        "      steps:\n        - setWeight: 10\n        - pause: {}\n",
    );
    let run = sandbox.json(PREVIEW);
    assert_eq!((run.code, run.places()), (0, vec![]));
    run.assert_skips("broken in the base too");
    sandbox.edit("rollout.yaml", "setWeight: 120", "setWeight: 50");
    assert_eq!(sandbox.json(PREVIEW).json()["fixed"], 1);
    sandbox.edit("rollout.yaml", "setWeight: 10\n", "setWeight: 130\n");
    assert_eq!(sandbox.json(PREVIEW).places(), [format!("{WEIGHT_RULE} rollout.yaml:22")]);
}

#[test]
fn a_change_is_judged_against_the_pods_that_run() {
    let sandbox =
        Sandbox::with(&[("rollout.yaml", &blue_green("checkout")), ("service.yaml", &service("checkout"))])
            .committed();
    sandbox.edit("service.yaml", "{app: checkout}", "{app: checkout, tier: web}");
    sandbox.edit("rollout.yaml", " labels: {app: checkout}", " labels: {app: checkout, tier: web}");
    assert_eq!(sandbox.json(PREVIEW).places(), ["running/selector-drops-pods service.yaml:6"]);
}

#[test]
fn a_refused_update_is_found_outside_any_release() {
    let deployment =
        blue_green("cart").replace("argoproj.io/v1alpha1", "apps/v1").replace("Rollout", "Deployment");
    let sandbox = Sandbox::with(&[("cart.yaml", deployment.split("  strategy").next().unwrap())]).committed();
    sandbox.edit("cart.yaml", "app: cart", "app: basket");
    let run = sandbox.json(PREVIEW);
    assert!(
        run.code == 1 && matches!(run.places().as_slice(), [only] if only.starts_with("update/")),
        "{run:#?}"
    );
}

#[test]
fn the_base_is_the_merge_base_and_the_repository_is_only_read() {
    let sandbox = shop();
    sandbox.git("branch feature");
    sandbox.edit("other.yaml", "cart:1", "cart:2");
    let sandbox = sandbox.committed();
    sandbox.git("switch --quiet feature");
    sandbox.edit("rollout.yaml", "checkout:1", "checkout:2");
    let state = || {
        Vec::from_iter(files_below(sandbox.path()).into_iter().map(|path| (fs::read(&path).unwrap(), path)))
    };
    let before = state();
    assert_eq!(sandbox.json(PREVIEW).releases(), ["checkout starts"]);
    assert!(state() == before);
}

#[test]
fn a_base_that_cannot_be_had_is_explained() {
    let sandbox = shop();
    sandbox.git("branch old");
    sandbox.edit("other.yaml", "cart:1", "cart:2");
    let sandbox = sandbox.committed();
    sandbox.git(&format!(
        "clone --quiet --depth=1 --no-single-branch file://{} shallow",
        sandbox.path().display()
    ));
    let outside = Sandbox::with(&[("rollout.yaml", &rollout("20"))]);
    for (sandbox, args, why) in [
        (&sandbox, "preview --base mian", "no revision `mian`"),
        (&sandbox, "preview shallow --base origin/old", "shallow"),
        (&sandbox, "preview gone --base main", "neither revision"),
        (&outside, PREVIEW, "needs a Git repository"),
        (&outside, "preview", "nothing to compare with"),
    ] {
        let run = sandbox.run(args);
        assert!(run.code == 2 && run.stderr.contains(why), "{run:#?}");
    }
}

#[test]
fn saved_live_state_can_be_the_base() {
    let [old, new] = ["1", "2"]
        .map(|tag| in_namespace("shop", &rollout("20").replace("checkout:1", &format!("checkout:{tag}"))));
    let sandbox = Sandbox::with(&[("live.yaml", &old), ("new.yaml", &new)]);
    assert_eq!(sandbox.json("preview new.yaml --live live.yaml").releases(), ["shop/checkout starts"]);
    assert_eq!(sandbox.json("preview live.yaml --live live.yaml").releases(), [""; 0]);
}

#[test]
fn a_comment_has_a_row_for_each_of_200_releases_within_githubs_limit() {
    let all: Vec<_> = (0..200)
        .map(|number| {
            rollout("20").replace("name: checkout", &format!("name: a-service-with-a-long-name-{number}"))
        })
        .collect();
    let sandbox = Sandbox::with(&[("all.yaml", &all.join("---\n"))]).committed();
    sandbox.edit("all.yaml", "checkout:1", "registry.example.com/shop/checkout:2026.12.1-0123456789abcdef");
    let comment = sandbox.run(&format!("{PREVIEW} --format markdown")).stdout;
    assert!(
        comment.starts_with("**rollguard:** 200 releases start.") && comment.len() <= 65_536,
        "{}",
        comment.len()
    );
    assert_eq!(comment.matches("| starts a release |").count(), 200);
    assert_eq!(comment.matches("<details>").count(), comment.matches("</details>").count());
}

#[test]
fn a_users_text_stays_text_in_a_comment() {
    let sandbox = shop();
    sandbox.edit("rollout.yaml", "checkout:1", r#""x` @team | </details><img src=x> [a](b)\n# c""#);
    sandbox.edit("other.yaml", "name: cart", "name: '</summary><img src=x> | @team'");
    let comment = sandbox.run(&format!("{PREVIEW} --format markdown")).stdout;
    // A mention in `<code>` is no mention, though a tag there would still be a tag.
    let is_code = |line: &&str| line.starts_with("<details><summary><code>") && !line.contains("<img");
    let prose: String = comment.split_inclusive('\n').filter(|line| !is_code(line)).collect();
    let outside_code: String = prose.split('`').step_by(2).collect();
    assert!(
        !outside_code.replace("\\<", "").contains("<img")
            && !outside_code.contains(" @team")
            && !comment.contains("\n# c"),
        "{comment}"
    );
    let mut rows = comment.lines().filter(|line| line.starts_with("| Rollout"));
    assert!(rows.all(|row| row.replace("\\|", "").matches('|').count() == 7), "{comment}");
}
