//! The time limit for a plugin that waits in WASI, where the engine's clock cannot interrupt it.

use std::io;
use std::pin::pin;
use std::sync::LazyLock;
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};
use tokio::task::coop::unconstrained;
use wasmtime::Trap;

/// How often a sleeping plugin is asked whether it has woken.
const NAP: Duration = Duration::from_millis(1);

/// Runs WASI's timers. The caller's runtime, if it has one, may be blocked by this very call.
static TIMERS: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).thread_name("rollguard-timers").enable_time().build()
});

/// Runs a call on this thread, and abandons it if it is still waiting after `time`.
///
/// This polls by hand because tokio's `block_on` panics when the caller is an async task.
pub(super) fn at_most<T>(
    time: Duration,
    call: impl Future<Output = wasmtime::Result<T>>,
) -> wasmtime::Result<T> {
    let timers = TIMERS.as_ref().map_err(|error| wasmtime::format_err!("cannot start timers: {error}"))?;
    let _context = timers.enter();
    let started = Instant::now();
    let mut call = pin!(unconstrained(call));
    loop {
        match call.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(answer) => return answer,
            Poll::Pending if started.elapsed() >= time => return Err(Trap::Interrupt.into()),
            Poll::Pending => thread::sleep(NAP),
        }
    }
}
