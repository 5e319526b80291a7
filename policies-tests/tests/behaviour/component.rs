//! The committed component, and the limits that the host puts on it.

use std::fs;
use std::time::Duration;

use policies_tests::{files_below, repository};
use rollguard::validate::Request;
use rollguard::{Error, Limits, Policy};
use serde_json::json;
use sha2::{Digest, Sha256};

#[test]
fn the_component_is_built_from_these_sources() {
    let root = repository("");
    let sources = ["policy/src", "wit"].into_iter().flat_map(|folder| files_below(&root.join(folder)));
    let mut names: Vec<_> = sources
        .filter(|path| !path.file_name().unwrap().to_string_lossy().starts_with('.'))
        .map(|path| path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/"))
        .chain(["policy/Cargo.toml".to_owned()])
        .collect();
    names.sort();
    let line = |name: &String| format!("{:x}  {name}\n", Sha256::digest(fs::read(root.join(name)).unwrap()));
    let digest = format!("{:x}", Sha256::digest(names.iter().map(line).collect::<String>()));

    let built_from = fs::read_to_string(root.join("host/component/sources.sha256")).unwrap();
    assert!(
        built_from.trim() == digest,
        "host/component is older than its sources: run scripts/build-component"
    );
}

/// Large enough to take many milliseconds and many megabytes.
fn large_request() -> Request {
    Request::new(json!({"apiVersion": "v1", "kind": "Thing", "values": vec![0; 2_000_000]}).to_string())
}

fn small_request() -> Request {
    Request::new(r#"{"apiVersion": "v1", "kind": "Thing"}"#)
}

#[test]
fn a_call_past_the_memory_limit_fails_and_the_next_works() {
    let mut limits = Limits::default();
    limits.memory_bytes = 16 << 20;
    let policy = Policy::with_limits(limits).unwrap();
    assert!(matches!(policy.check(&large_request()), Err(Error::OutOfMemory(bytes)) if bytes == 16 << 20));
    assert_eq!(policy.check(&small_request()).unwrap(), []);
}

#[test]
fn a_call_past_the_time_limit_fails() {
    let mut limits = Limits::default();
    limits.time = Duration::ZERO;
    let policy = Policy::with_limits(limits).unwrap();
    let request = large_request();
    // A call can still finish between two ticks of the clock, but not every time.
    assert!((0..100).any(|_| matches!(policy.check(&request), Err(Error::Timeout(Duration::ZERO)))));
}

#[test]
fn an_answer_past_the_size_limit_is_a_trap() {
    let mut limits = Limits::default();
    limits.answer_bytes = 64;
    let policy = Policy::with_limits(limits).unwrap();
    assert!(matches!(policy.rules(), Err(Error::Trap(_))));
    assert_eq!(policy.check(&small_request()).unwrap(), []);
}

#[test]
fn pooled_sandboxes_are_given_back() {
    let mut limits = Limits::default();
    limits.sandboxes = Some(1);
    let policy = Policy::with_limits(limits).unwrap();
    for _ in 0..3 {
        assert_eq!(policy.isolated().check(&small_request()).unwrap(), []);
    }
}

#[test]
fn bad_json_is_invalid_input() {
    let result = Policy::new().unwrap().check(&Request::new("{"));
    assert!(matches!(result, Err(Error::InvalidInput(input)) if input.message.contains("not valid JSON")));
}

#[test]
fn the_component_is_under_six_megabytes() {
    assert!(rollguard::COMPONENT.len() < 6_000_000, "{} bytes", rollguard::COMPONENT.len());
}

#[test]
fn several_policies_can_be_loaded_at_once() {
    let policies = [(); 3].map(|()| Policy::new().unwrap());
    assert!(policies.iter().all(|policy| policy.check(&small_request()).is_ok()));
}
