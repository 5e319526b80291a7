//! Policies that misbehave. Each gives a clear error, and the next call works.

use std::time::Duration;

use policies_tests::Sandbox;
use rollguard::plugin::Plugin;
use rollguard::validate::Request;
use rollguard::{Error, Limits};

use super::guests;

const SHORT: Duration = Duration::from_millis(500);
const MEMORY_BYTES: usize = 16 << 20;

fn load(wasm: &[u8], time: Duration) -> Result<Plugin, Error> {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("policy.wasm", wasm);
    let mut limits = Limits::default();
    limits.time = time;
    limits.memory_bytes = MEMORY_BYTES;
    Plugin::load_with_cache(&sandbox.path().join("policy.wasm"), limits, None)
}

/// Provokes the policy twice, and checks that it answers before and after each time.
fn failure_within(time: Duration, behaviour: &str) -> Error {
    let plugin = load(&guests::binary(behaviour), time).unwrap();
    let provoke = || {
        assert_eq!(plugin.check(&Request::new("{}")).unwrap(), []);
        let error = plugin.check(&Request::new(r#"{"kind": "Service"}"#)).unwrap_err();
        assert_eq!(plugin.check(&Request::new("{}")).unwrap(), []);
        error
    };
    let (first, second) = (provoke(), provoke());
    assert_eq!(first.to_string(), second.to_string());
    second
}

fn failure(behaviour: &str) -> Error {
    failure_within(Limits::default().time, behaviour)
}

#[track_caller]
fn assert_traps(behaviour: &str, cause: &str) {
    let error = failure(behaviour);
    assert!(matches!(&error, Error::Trap(message) if message.contains(cause)), "{error:?}");
}

#[track_caller]
fn assert_is_refused(wasm: &[u8], cause: &str) {
    let error = load(wasm, Limits::default().time).unwrap_err();
    assert!(matches!(&error, Error::Load(message) if message.contains(cause)), "{error:?}");
}

#[test]
fn looping_sleeping_and_polling_end_at_the_time_limit() {
    for behaviour in ["endless-loop", "sleep", "poll"] {
        let error = failure_within(SHORT, behaviour);
        assert!(matches!(error, Error::Timeout(SHORT)), "{behaviour}: {error:?}");
    }
}

#[test]
fn a_loop_while_starting_ends_at_the_time_limit() {
    assert!(matches!(load(&guests::binary("endless-start"), SHORT), Err(Error::Timeout(SHORT))));
}

#[test]
fn a_short_sleep_ends_even_when_the_caller_is_an_async_task() {
    let nap = guests::text("sleep").replace("3_600_000_000_000", "5_000_000");
    let plugin = load(&guests::assemble(&nap), Limits::default().time).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(runtime.block_on(async { plugin.check(&Request::new("{ }")) }).unwrap(), []);
}

#[test]
fn memories_and_tables_stop_at_the_memory_limit() {
    for behaviour in ["memory-bomb", "table-bomb"] {
        let error = failure(behaviour);
        assert!(matches!(error, Error::OutOfMemory(MEMORY_BYTES)), "{behaviour}: {error:?}");
    }
}

#[test]
fn handles_are_limited() {
    assert_traps("handle-bomb", "handle limit");
}

#[test]
fn deep_recursion_is_a_trap_even_on_a_small_stack() {
    let thread = std::thread::Builder::new().stack_size(400 << 10);
    let plugin = load(&guests::binary("deep-recursion"), Limits::default().time).unwrap();
    let result = thread.spawn(move || plugin.check(&Request::new("{ }"))).unwrap().join().unwrap();
    assert!(matches!(result, Err(Error::Trap(_))));
    assert_traps("deep-recursion", "call stack exhausted");
}

#[test]
fn a_huge_answer_is_not_copied() {
    assert_traps("huge-answer", "too much data");
}

#[test]
fn an_answer_outside_memory_is_not_read() {
    assert_traps("malformed-answer", "out of bounds");
}

#[test]
fn no_file_can_be_opened() {
    assert_traps("open-file", "unknown handle");
}

#[test]
fn there_is_no_network_environment_or_argument() {
    assert_traps("socket", "unreachable");
    assert_traps("environment", "unreachable");
}

#[test]
fn a_wrong_interface_is_refused() {
    let sound = guests::text("endless-loop");
    let changed = |from, to| guests::assemble(&sound.replace(from, to));
    assert_is_refused(&guests::assemble("(component)"), "rollguard:policy/validate@0.1.0");
    assert_is_refused(&changed("validate@0.1.0", "validate@9.0.0"), "rollguard:policy/validate@0.1.0");
    assert_is_refused(&changed(r#""check" (func $check)"#, r#""check" (func $rules)"#), "world `validator`");
    assert_is_refused(&changed(r#""help" string"#, r#""hint" string"#), "expected record field named help");
}

#[test]
fn an_import_beyond_wasi_is_refused() {
    let wasm =
        guests::assemble(r#"(component (import "other:host/secrets" (instance (export "get" (func)))))"#);
    assert_is_refused(&wasm, "other:host/secrets");
}

#[test]
fn a_file_that_is_no_component_is_refused() {
    assert_is_refused(b"", "not a WebAssembly binary");
    assert_is_refused(b"kind: Service", "not a WebAssembly binary");
    assert_is_refused(&guests::assemble("(module)"), "core module");
}

#[test]
fn a_file_cut_short_is_refused() {
    let wasm = guests::binary("endless-loop");
    assert_is_refused(&wasm[..wasm.len() - 1], "unexpected end-of-file");
    for length in (0..wasm.len() / 2).step_by(37) {
        assert_is_refused(&wasm[..length], "it ");
    }
}
