//! `--abort`: that it lands, and when it must not.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use policies_tests::cluster::wait_until;
use policies_tests::run;

use super::*;

#[test]
fn a_flapping_rollout_is_aborted_by_a_watcher_that_was_killed_halfway() {
    let cluster = Cluster::shared();
    let rollout = Rollout::create(&cluster, "web", 3600);
    let flags = "web --abort --record history.jsonl";
    let flap = |watcher: &Watcher, counts: &[u32]| {
        let seen = counts.iter().map(|&pods| {
            rollout.set_new_pods_up(pods);
            watcher.says("web", json!({"availablePods": pods}))
        });
        seen.collect::<Vec<_>>().pop().unwrap()
    };

    let first = Watcher::start(&cluster, flags);
    let before = flap(&first, &[0, 2, 1, 2, 1]);
    wait_until("the best is saved", || json!(leases(&cluster)).to_string().contains(r#"\"best\":2"#));
    drop(first);

    let mut second = Watcher::start(&cluster, flags);
    let after = flap(&second, &[1, 2, 1, 2]);
    assert_eq!((&after["verdict"], &after["bestPods"]), (&json!("progressing"), &json!(2)));
    assert_eq!(after["deadline"], before["deadline"]);
    assert!(!rollout.is_aborted());

    rollout.set_spec(json!({"progressDeadlineSeconds": 5}));
    let mut counts = [1, 2].into_iter().cycle();
    wait_until("the abort lands", || {
        rollout.set_new_pods_up(counts.next().unwrap());
        rollout.is_aborted()
    });
    assert_eq!(second.exit_code(), Some(1));
    assert_eq!(events(&cluster, "web"), ["ReleaseAborted", "ReleaseStalled"]);
    let stall = second.lines().into_iter().find(|line| line["verdict"] == "stalled").unwrap();
    assert_eq!(stall["lastProgress"], before["lastProgress"]);

    let replayed = run(cluster.rollguard().args(["progress", "history.jsonl", "--format=json"]), "").json();
    assert_eq!(replayed["rollouts"][0]["verdict"], "aborted");
    assert_eq!(replayed["rollouts"][0]["lastProgress"], before["lastProgress"]);
}

#[test]
fn two_copies_abort_once_and_leave_a_retry_its_own_deadline() {
    let cluster = Cluster::shared();
    let rollout = Rollout::create(&cluster, "web", 3600);
    let copies = [(); 2].map(|()| Watcher::start(&cluster, "--abort"));
    let all_say = |verdict| copies.each_ref().map(|copy| copy.says("web", json!({"verdict": verdict})));
    let first_attempt = all_say("progressing");

    rollout.set_spec(json!({"progressDeadlineSeconds": 1}));
    all_say("aborted");
    rollout.set_spec(json!({"progressDeadlineSeconds": 3600}));
    rollout.set_status(json!({"abort": false}));
    for (retry, first) in all_say("progressing").iter().zip(&first_attempt) {
        assert_ne!(retry["lastProgress"], first["lastProgress"]);
    }
    assert!(!rollout.is_aborted());
    assert_eq!(events(&cluster, "web"), ["ReleaseAborted", "ReleaseStalled"]);
}

#[test]
fn a_spec_that_the_controller_has_not_seen_is_not_aborted() {
    let cluster = Cluster::shared();
    let rollout = Rollout::create(&cluster, "web", 1);
    rollout.set_status(json!({"observedGeneration": "1"}));
    rollout.set_spec(json!({"template": {"metadata": {"annotations": {"fixed": "yes"}}}}));
    assert_eq!(Watcher::start(&cluster, "web --abort").exit_code(), Some(1));
    assert!(!rollout.is_aborted());
}

#[test]
fn a_stall_that_is_not_the_new_versions_fault_is_not_aborted() {
    let cluster = Cluster::shared();
    for (name, available) in [("controller-away", 100), ("stable-down", 30)] {
        let rollout = Rollout::create(&cluster, name, 1);
        rollout.set_status(json!({"availableReplicas": available}));
        assert_eq!(Watcher::start(&cluster, &format!("{name} --abort")).exit_code(), Some(1));
        assert_eq!(
            (rollout.is_aborted(), events(&cluster, name)),
            (false, vec!["ReleaseStalled".to_owned()])
        );
    }
}

#[test]
fn a_watcher_with_a_slow_clock_saves_the_servers_time() {
    let Ok(library) = Command::new("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output()
    else {
        return eprintln!("skipped: faketime is not installed");
    };
    let cluster = Cluster::shared();
    let rollout = Rollout::create(&cluster, "web", 1800);
    let mut slow = cluster.rollguard();
    slow.env("LD_PRELOAD", String::from_utf8(library.stdout).unwrap().trim());
    slow.env("FAKETIME", "-40m").env("DONT_FAKE_MONOTONIC", "1");
    let first = Watcher::start_with(&cluster, slow, "web");
    let before = first.says("web", json!({}));
    wait_until("the state is saved", || leases(&cluster).len() == 1);

    let after = Watcher::start(&cluster, "web --abort").says("web", json!({}));
    assert_eq!((&after["verdict"], &after["deadline"]), (&json!("progressing"), &before["deadline"]));
    assert!(!rollout.is_aborted());
}

#[test]
fn a_revision_that_arrives_while_the_abort_is_on_its_way_is_spared() {
    let cluster = Cluster::shared();
    let rollout = Rollout::create(&cluster, "web", 1);
    let relay = Relay::start(&cluster);
    let mut command = cluster.rollguard();
    command.env("KUBECONFIG", &relay.kubeconfig);
    let mut watcher = Watcher::start_with(&cluster, command, "web --abort");

    let release = wait_for("the abort is sent", || relay.held.try_recv().ok());
    rollout.set_spec(json!({"progressDeadlineSeconds": 3600}));
    rollout.set_status(json!({"currentPodHash": "newer"}));
    release.send(()).unwrap();

    watcher.says("web", json!({"verdict": "progressing", "revision": "newer"}));
    assert!(!rollout.is_aborted());
    rollout.set_status(json!({"currentPodHash": "new"}));
    rollout.complete();
    assert_eq!(watcher.exit_code(), Some(0));
}

#[test]
fn an_abort_that_is_not_permitted_fails_the_gate_as_an_error() {
    let cluster = Cluster::shared();
    let rollout = Rollout::create(&cluster, "web", 1);
    let rules = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]}]);
    let account = cluster.kubeconfig_allowing("reader", rules);
    let run = wait_for("the role takes effect", || {
        let run = run(cluster.rollguard().env("KUBECONFIG", &account).args(["watch", "web", "--abort"]), "");
        run.stdout.contains("is stalled").then_some(run)
    });
    assert!(run.code == 2 && run.stderr.contains("rollouts/status"), "{run:?}");
    assert!(!rollout.is_aborted());
}

/// A way to the test's API server that holds each write to a status until it is released.
struct Relay {
    kubeconfig: PathBuf,
    held: Receiver<Sender<()>>,
    /// Takes the TLS off, so that requests can be read.
    proxy: Child,
}

impl Relay {
    fn start(cluster: &Cluster) -> Self {
        let mut proxy =
            cluster.command("kubectl").args(["proxy", "--port=0"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut greeting = String::new();
        BufReader::new(proxy.stdout.as_mut().unwrap()).read_line(&mut greeting).unwrap();
        let upstream = greeting.split_whitespace().last().unwrap().to_owned();

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let kubeconfig = cluster.folder().join("relay.kubeconfig");
        let config = json!({
            "current-context": "relay",
            "contexts": [{"name": "relay", "context": {"cluster": "relay", "namespace": cluster.namespace()}}],
            "clusters": [{"name": "relay", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
        });
        fs::write(&kubeconfig, config.to_string()).unwrap();

        let (hold, held) = mpsc::channel();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (server, hold) = (TcpStream::connect(&upstream).unwrap(), hold.clone());
                thread::spawn(move || Self::carry(&client, &server, &hold));
            }
        });
        Self { kubeconfig, held, proxy }
    }

    fn carry(mut client: &TcpStream, mut server: &TcpStream, hold: &Sender<Sender<()>>) {
        thread::scope(|scope| {
            scope.spawn(move || io::copy(&mut server, &mut client));
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = client.read(&mut buffer) {
                let request = String::from_utf8_lossy(&buffer[..length]);
                if request.starts_with("PATCH") && request.contains("/status?") {
                    let (release, released) = mpsc::channel();
                    let _ = (hold.send(release), released.recv());
                }
                let _ = server.write_all(&buffer[..length]);
            }
            let _ = server.shutdown(Shutdown::Both);
        });
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = (self.proxy.kill(), self.proxy.wait());
    }
}
