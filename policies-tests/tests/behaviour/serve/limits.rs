//! Policies that fail, clients that dawdle, too much load, and shutting down.

use std::io::ErrorKind;
use std::{fs, thread};

use policies_tests::cluster::wait_until;
use policies_tests::{Sandbox, repository};
use serde_json::json;

use super::routes::ask_as_gatekeeper;
use policies_tests::serve::http::head;
use policies_tests::serve::objects::*;
use policies_tests::serve::{Server, create, review, update};

/// A server with a user's policy that misbehaves on every object.
fn with_policy(behaviour: &str, flags: &str) -> Server {
    let read = |name: &str| {
        fs::read_to_string(repository(format!("policies-tests/fixtures/plugins/{name}.wat"))).unwrap()
    };
    let sandbox = Sandbox::with(&[]);
    sandbox.write(
        "policy.wasm",
        wat::parse_str(read("validator").replace(";; BEHAVIOUR", &read(behaviour))).unwrap(),
    );
    let mut command = sandbox.command(&format!("serve --policy=policy.wasm {flags}"));
    Server::spawn(command.env("XDG_CACHE_HOME", sandbox.path()))
}

fn failures(server: &Server, cause: &str) -> f64 {
    server.metric(&format!(r#"rollguard_failures_total{{cause="{cause}"}}"#)).unwrap()
}

#[test]
fn a_failing_policy_fails_open_by_default() {
    for (behaviour, timeout, cause) in [
        ("deep-recursion", "30s", "trap"),
        ("memory-bomb", "30s", "out-of-memory"),
        ("endless-loop", "200ms", "timeout"),
    ] {
        let server = with_policy(behaviour, &format!("--workers=1 --timeout={timeout}"));
        // More than there are sandboxes, so none may be lost.
        for _ in 0..5 {
            let response = server.admit(create(route(0)));
            assert_eq!(response["allowed"], true);
            assert!(response["warnings"][0].as_str().unwrap().contains("could not check"), "{response}");
        }
        assert_eq!(failures(&server, cause), 5.0, "{behaviour}");
    }
}

#[test]
fn failing_closed_still_lets_deletes_and_status_writes_through() {
    let server = with_policy("deep-recursion", "--on-error=deny --timeout=30s");
    let response = server.admit(create(route(0)));
    assert_eq!((&response["allowed"], &response["status"]["code"]), (&json!(false), &json!(500)));

    let mut status = update(route(0), route(0));
    status["subResource"] = "status".into();
    assert_eq!(server.admit(status)["allowed"], true);
    assert_eq!(server.admit(json!({"operation": "DELETE", "oldObject": route(0)}))["allowed"], true);

    let reply = server.post("/v1/check", &json!({"objects": [route(0)]}));
    assert!(
        reply.status == 200 && reply.json()["allowed"] == false && reply.json()["error"].is_string(),
        "{reply:?}"
    );
}

#[test]
fn gatekeeper_is_never_given_a_passing_failure_to_cache() {
    let server = with_policy("endless-loop", "--timeout=200ms");
    let response = ask_as_gatekeeper(&server, &[create(route(0)).to_string()]);
    assert!(response["items"] == json!([]) && response["systemError"].is_string(), "{response}");
}

#[test]
fn load_past_the_queue_is_shed_while_probes_are_answered() {
    let server = with_policy("sleep", "--workers=1 --queue=1 --timeout=30s");
    let body = review(create(route(0))).to_string();
    let mut waiting = Vec::new();
    wait_until("a request is shed", || {
        let connection = waiting.push_mut(server.connect());
        connection.send((head("POST", "/validate", body.len()) + &body).as_bytes()).unwrap();
        failures(&server, "overloaded") > 0.0
    });
    let response = server.admit(create(route(0)));
    assert!(response["warnings"][0].as_str().unwrap().contains("too many requests"), "{response}");
    assert_eq!(server.get("/healthz").status, 200);
}

#[test]
fn many_bundles_at_once_stay_within_the_pool_of_sandboxes() {
    let server = Server::start("--workers=2");
    let bundle = json!({"objects": Vec::from_iter(release().into_iter().cycle().take(40))});
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(server.post("/v1/check", &bundle).json().get("error"), None));
        }
    });
}

#[test]
fn a_body_may_have_seven_mebibytes_and_no_more() {
    const LIMIT: usize = 7 << 20;
    let server = Server::start("--client-timeout=30s");
    let padded = |mut object: serde_json::Value| {
        object["metadata"]["annotations"] = json!({"padding": "x".repeat(3 << 20)});
        object
    };
    let mut body = review(update(padded(route(0)), padded(route(-25)))).to_string().into_bytes();
    body.resize(LIMIT, b' ');
    let reply = server.connect().request("POST", "/validate", &body).unwrap();
    assert_eq!(reply.json()["response"]["status"]["code"], 403);

    let mut announced = server.connect();
    announced.send(head("POST", "/validate", LIMIT + 1).as_bytes()).unwrap();
    assert_eq!(announced.reply().unwrap().status, 413);

    let mut chunked = server.connect();
    let start = format!(
        "POST /validate HTTP/1.1\r\nhost: localhost\r\ntransfer-encoding: chunked\r\n\r\n{:x}\r\n",
        LIMIT + 1
    );
    chunked.send(&[start.as_bytes(), &body, b" "].concat()).unwrap();
    assert_eq!(chunked.reply().unwrap().status, 413);
}

#[test]
fn slow_clients_are_cut_off() {
    let server = Server::start("--client-timeout=2s");
    let (mut silent, mut mid_headers, mut mid_body) = (server.connect(), server.connect(), server.connect());
    mid_headers.send(b"POST /validate HTTP/1.1\r\nhost").unwrap();
    mid_body.send((head("POST", "/validate", 100) + "{").as_bytes()).unwrap();
    assert_eq!(mid_body.reply().unwrap().status, 408);
    for connection in [&mut silent, &mut mid_headers] {
        assert_eq!(connection.reply().unwrap_err().kind(), ErrorKind::UnexpectedEof);
    }
}

#[test]
fn after_sigterm_it_is_not_ready_and_goes_on_serving() {
    let server = Server::start("--drain-delay=10m");
    server.terminate();
    server.log_with("draining");
    assert_eq!(server.get("/readyz").status, 503);
    let reply = server.post("/validate", &review(create(route(-25))));
    assert!(reply.json()["response"]["allowed"] == false && reply.is_last, "{reply:?}");
}

#[test]
fn a_request_under_way_is_answered_before_it_exits() {
    let mut server = Server::start("--drain-delay=0s --client-timeout=30s");
    let body = review(create(route(-25))).to_string();
    let mut connection = server.connect();
    let expecting =
        head("POST", "/validate", body.len()).replace("\r\n\r\n", "\r\nexpect: 100-continue\r\n\r\n");
    connection.send(expecting.as_bytes()).unwrap();
    assert_eq!(connection.reply().unwrap().status, 100);

    server.terminate();
    wait_until("the port is closed", || std::net::TcpStream::connect(server.address).is_err());
    connection.send(body.as_bytes()).unwrap();
    assert_eq!(connection.reply().unwrap().json()["response"]["allowed"], false);
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
}

#[test]
fn bad_flags_stop_it_at_the_start() {
    let sandbox = Sandbox::with(&[("empty.pem", "")]);
    for (flags, cause) in [
        ("--cluster --kinds=Secret", "never cached"),
        ("--cluster --kinds=rollouts", "Rollout.argoproj.io"),
        ("--timeout=0s", "above zero"),
        ("--require-client-cert", "--client-ca"),
        ("--argo-version=latest", "not an Argo Rollouts version"),
        ("--tls-cert=empty.pem --tls-key=empty.pem", "empty.pem holds no"),
        ("--live=missing.yaml", "missing.yaml"),
    ] {
        let run = sandbox.run(&format!("serve --listen=127.0.0.1:0 {flags}"));
        assert!(run.code == 2 && run.stderr.contains(cause), "{flags}: {run:?}");
    }
}

#[test]
fn idle_connections_give_way_to_a_probe() {
    let server = Server::start("");
    let mut open = Vec::new();
    for _ in 0..920 {
        let mut connection = server.connect();
        assert_eq!(connection.request("GET", "/healthz", b"").unwrap().status, 200);
        open.push(connection);
    }
    assert!(open.iter_mut().any(|connection| connection.request("GET", "/healthz", b"").is_err()));
}

#[test]
fn a_log_that_nobody_reads_delays_no_verdict() {
    let server = Server::start("");
    let _stalled = server.stall_log();
    let mut connection = server.connect();
    // More lines than a pipe holds.
    for _ in 0..1000 {
        let reply = connection.post("/validate", &review(create(rollout(&[120]))));
        assert_eq!(reply.json()["response"]["allowed"], false);
    }
}
