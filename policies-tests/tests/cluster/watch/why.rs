//! `rollguard why --cluster`.

use policies_tests::run;

use super::*;

#[test]
fn it_only_reads_and_its_commands_carry_the_context_and_the_namespace() {
    let cluster = Cluster::shared();
    Rollout::create(&cluster, "api", 3600).set_status(json!({"abort": true}));
    lenders::canary(&cluster, "Waiting");
    let why = |arguments: &[&str]| run(cluster.rollguard().args(["why", "--cluster"]).args(arguments), "");

    let table = why(&[]);
    let kinds: Vec<_> = table.stdout.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!((table.code, kinds), (1, vec!["RELEASE", "Rollout", "Canary"]));

    let context = cluster.kubectl(&["config", "current-context"]);
    let retry = format!(
        "kubectl argo rollouts retry rollout api -n {} --context {}",
        cluster.namespace(),
        context.trim()
    );
    let account = why(&["api"]);
    assert!(account.stdout.contains(&retry) && !account.stdout.contains(SECRET), "{account:?}");
    let gate = run(cluster.rollguard().args(["watch", "api", "--read-only"]), "");
    assert_eq!(gate.stdout, account.stdout);
    assert_eq!((leases(&cluster).len(), events(&cluster, "api").len()), (0, 0));
}

#[test]
fn what_it_may_not_read_is_named_and_the_rest_is_judged() {
    let cluster = Cluster::shared();
    Rollout::create(&cluster, "web", 3600);
    let rules = json!([{"apiGroups": ["argoproj.io"], "resources": ["rollouts"], "verbs": ["get", "list"]}]);
    let account = cluster.kubeconfig_allowing("reader", rules);
    let run = wait_for("the role takes effect", || {
        Some(run(cluster.rollguard().env("KUBECONFIG", &account).args(["why", "--cluster"]), ""))
            .filter(|run| run.code != 2)
    });
    assert!(run.code == 0 && run.stdout.contains("progressing"), "{run:?}");
    for kind in ["Canary", "Deployment", "ReplicaSet", "Pod"] {
        assert!(run.stderr.contains(&format!("going on without {kind} objects")), "{run:?}");
    }
}
