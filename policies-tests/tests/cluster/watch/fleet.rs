//! Without a name: many releases, for as long as it runs.

use std::thread;

use policies_tests::cluster::wait_until;

use super::*;

#[test]
fn a_stall_is_recorded_and_without_the_flag_nothing_is_aborted() {
    let cluster = Cluster::shared();
    let [watched, _unwatched] = ["web", "other"].map(|name| Rollout::create(&cluster, name, 1));
    let mut watcher = Watcher::start(&cluster, "--selector app=web");
    wait_until("the first stall", || events(&cluster, "web") == ["ReleaseStalled"]);
    watched.set_new_pods_up(3);
    wait_until("a second stall", || events(&cluster, "web").len() == 2);

    watcher.signal("TERM");
    assert_eq!(watcher.exit_code(), Some(0));
    assert!(!watched.is_aborted());
    assert_eq!(events(&cluster, "other").len(), 0);

    cluster.kubectl(&["delete", "rollout", "web"]);
    wait_until("the saved state goes with its Rollout", || leases(&cluster).is_empty());
}

#[test]
fn a_damaged_saved_state_starts_afresh() {
    let cluster = Cluster::shared();
    Rollout::create(&cluster, "web", 3600);
    let first = Watcher::start(&cluster, "");
    wait_until("the state is saved", || leases(&cluster).len() == 1);
    drop(first);
    cluster.kubectl(&["annotate", "leases", "--all", "--overwrite", "rollguard/progress-state={"]);
    Watcher::start(&cluster, "").says("web", json!({"verdict": "progressing"}));
}

#[test]
fn a_saved_state_is_found_beyond_the_first_page_of_a_list() {
    let cluster = Cluster::shared();
    Rollout::create(&cluster, "web", 3600);
    let first = Watcher::start(&cluster, "");
    let before = first.says("web", json!({}));
    wait_until("the state is saved", || leases(&cluster).len() == 1);
    drop(first);
    for number in 0..250 {
        let labels = json!({"app.kubernetes.io/managed-by": "rollguard"});
        let metadata = json!({"name": format!("earlier-{number}"), "labels": labels});
        let lease = json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata});
        cluster.api().create(&lease).unwrap();
    }
    assert_eq!(Watcher::start(&cluster, "").says("web", json!({}))["deadline"], before["deadline"]);
}

#[test]
fn it_outlives_a_restart_of_the_api_server_that_expires_its_watches() {
    let cluster = Cluster::exclusive();
    let [kept, _deleted] = ["kept", "deleted"].map(|name| Rollout::create(&cluster, name, 3600));
    let mut watcher = Watcher::start(&cluster, "--abort --record history.jsonl");
    let before = watcher.says("kept", json!({"verdict": "progressing"}));
    watcher.says("deleted", json!({}));

    // The third server's history begins after changes that the watcher has not seen.
    watcher.signal("STOP");
    if !cluster.restart_api_server() {
        return eprintln!("skipped: the API server is not this test's to restart");
    }
    cluster.kubectl(&["delete", "rollout", "deleted"]);
    Rollout::create(&cluster, "added", 3600);
    cluster.restart_api_server();
    watcher.signal("CONT");

    watcher.says("added", json!({"verdict": "progressing"}));
    kept.set_spec(json!({"progressDeadlineSeconds": 1}));
    assert_eq!(watcher.says("kept", json!({"verdict": "aborted"}))["lastProgress"], before["lastProgress"]);
    watcher.signal("TERM");
    assert_eq!(watcher.exit_code(), Some(0));
    let recording = fs::read_to_string(cluster.folder().join("history.jsonl")).unwrap();
    assert_eq!(recording.matches(r#""deleted":true"#).count(), 1);
}

/// Every Rollout is in mid-release, with three ReplicaSets and three Pods.
#[test]
#[ignore = "creates 16,000 objects"]
#[cfg(target_os = "linux")]
fn two_thousand_rollouts_fit_in_150_megabytes() {
    const ROLLOUTS: usize = 2000;
    const THREADS: usize = 8;
    let cluster = &Cluster::exclusive();
    thread::scope(|scope| {
        for first in 0..THREADS {
            let numbers = (first..ROLLOUTS).step_by(THREADS);
            scope.spawn(move || numbers.for_each(|number| create_family(cluster, &format!("web-{number}"))));
        }
    });

    let watcher = Watcher::start(cluster, "--abort --record history.jsonl");
    wait_until("every Rollout is judged", || watcher.lines().len() == ROLLOUTS);
    wait_until("every state is saved", || {
        thread::sleep(std::time::Duration::from_secs(5));
        leases(cluster).len() == ROLLOUTS
    });
    let status = fs::read_to_string(format!("/proc/{}/status", watcher.process.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let megabytes = peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap() * 1024 / 1_000_000;
    println!("peak resident memory: {megabytes} MB");
    assert!(megabytes < 150);
}

/// The ReplicaSets select none of the Pods, so that their controller leaves all as it is.
#[cfg(target_os = "linux")]
fn create_family(cluster: &Cluster, name: &str) {
    let member = |kind: &str, suffix: &str, hash: &str, owner: &Value, spec: Value| {
        let reference = json!({
            "apiVersion": owner["apiVersion"], "kind": owner["kind"],
            "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"],
        });
        let metadata = json!({
            "name": format!("{name}-{hash}{suffix}"), "ownerReferences": [reference],
            "labels": {"app": name, "rollouts-pod-template-hash": hash},
        });
        let version = if kind == "Pod" { "v1" } else { "apps/v1" };
        cluster
            .api()
            .create(&json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}))
            .unwrap()
    };
    let rollout = Rollout::create(cluster, name, 3600).object;
    let spec =
        json!({"replicas": 0, "selector": {"matchLabels": {"app": "none"}}, "template": template("none")});
    let [_, _, new] =
        ["oldest", "old", "new"].map(|hash| member("ReplicaSet", "", hash, &rollout, spec.clone()));
    for suffix in ["-a", "-b", "-c"] {
        member("Pod", suffix, "new", &new, template(name)["spec"].clone());
    }
}
