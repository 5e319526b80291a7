//! Many requests, one in ten malformed: every answer is right, and memory stays flat.

use std::{env, fs, thread};

use serde_json::Value;

use policies_tests::serve::objects::*;
use policies_tests::serve::{Server, create, review, saved, update};

const CONNECTIONS: u64 = 16;

/// What the allocator may add once the server is warm. Over a million requests it is 9 bytes each.
const SLACK_KIB: u64 = 8 << 10;

#[derive(Debug, PartialEq)]
enum Answer {
    Allowed,
    Warned,
    Denied,
    Refused,
}

#[test]
fn mixed_requests_on_many_connections_each_get_their_own_answer() {
    send(&server(), 320, 0);
}

#[test]
#[ignore = "a million requests, or ROLLGUARD_SOAK_REQUESTS: run it on a release build, on Linux"]
fn memory_stays_flat() {
    let requests = env::var("ROLLGUARD_SOAK_REQUESTS").map_or(1_000_000, |count| count.parse().unwrap());
    let server = server();
    let after_each_tenth = (0..10).map(|round| {
        send(&server, requests / 10, round);
        resident_kib(&server)
    });
    let resident = Vec::from_iter(after_each_tenth);
    println!("{requests} requests; resident KiB after each tenth: {resident:?}");
    assert!(resident.iter().all(|now| *now <= resident[0] + SLACK_KIB), "{resident:?}");
}

fn server() -> Server {
    let live = saved(release());
    Server::start(&format!("--client-timeout=30s --live={}", live.path().display()))
}

fn resident_kib(server: &Server) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse().ok())
        .unwrap()
}

fn send(server: &Server, requests: u64, round: u64) {
    let [sound_rollout, stable, ..] = release();
    let cases = [
        (create(sound_rollout), Answer::Allowed),
        (create(rollout(&[120])), Answer::Denied),
        (create(route(0)), Answer::Allowed),
        (update(route(0), route(-25)), Answer::Denied),
        (update(route(-25), route(-25)), Answer::Warned),
        (update(stable, stray_service()), Answer::Warned),
    ]
    .map(|(request, answer)| (review(request).to_string(), answer));

    let client = |seed: u64| {
        let (mut random, mut connection) = (fastrand::Rng::with_seed(seed), server.connect());
        for number in 0..requests.div_ceil(CONNECTIONS) {
            let (template, answer) = &cases[random.usize(..cases.len())];
            let uid = format!("{seed}-{number}");
            let body = template.replace("7d1c", &uid).into_bytes();
            let (body, expected) =
                if number % 10 == 9 { (spoil(body, &mut random), &Answer::Refused) } else { (body, answer) };
            let reply = connection.request("POST", "/validate", &body).unwrap();
            assert_eq!(
                classify(reply.status, &reply.json()["response"], &uid).as_ref(),
                Some(expected),
                "{reply:?}"
            );
            // Connections must not leak either.
            if random.u8(..) == 0 {
                connection = server.connect();
            }
        }
    };
    thread::scope(|scope| {
        (0..CONNECTIONS).for_each(|n| drop(scope.spawn(move || client(round * CONNECTIONS + n))))
    });
}

fn spoil(mut body: Vec<u8>, random: &mut fastrand::Rng) -> Vec<u8> {
    let at = random.usize(..body.len());
    match random.u8(..5) {
        0 => body.truncate(at),
        1 => body[at] = 0,
        2 => random.fill(&mut body),
        3 => body = b"[".repeat(at),
        _ => body = String::from_utf8(body).unwrap().replace(r#""kind":"#, r#""kind":7,"was":"#).into_bytes(),
    }
    body
}

fn classify(status: u16, response: &Value, uid: &str) -> Option<Answer> {
    if status != 200 {
        return (status == 400).then_some(Answer::Refused);
    }
    if response["uid"] != uid || response.to_string().contains("could not check") {
        return None;
    }
    Some(match (response["allowed"].as_bool()?, response["warnings"].is_array()) {
        (false, _) => Answer::Denied,
        (true, true) => Answer::Warned,
        (true, false) => Answer::Allowed,
    })
}
