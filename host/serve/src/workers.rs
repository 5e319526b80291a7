//! The threads that call the policy, so that a slow call never holds up a socket or a probe.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::{io, thread};

use tokio::sync::oneshot;

use super::failure::Failure;

type Job = Box<dyn FnOnce() + Send>;

pub struct Workers(SyncSender<Job>);

impl Workers {
    /// Starts `count` threads, for which at most `queue` jobs may wait.
    pub fn start(count: u16, queue: u16) -> io::Result<Self> {
        let (sender, receiver) = mpsc::sync_channel(queue.into());
        let jobs = Arc::new(Mutex::new(receiver));
        for _ in 0..count {
            let jobs = jobs.clone();
            thread::Builder::new().name("rollguard-worker".into()).spawn(move || work(&jobs))?;
        }
        Ok(Self(sender))
    }

    /// Runs `job` on a worker, or fails at once if the queue is full.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let (reply, answer) = oneshot::channel();
        let job = Box::new(move || {
            // Under overload, work that nobody waits for any more would keep the queue full.
            if !reply.is_closed() {
                let _ = reply.send(job());
            }
        });
        self.0.try_send(job).map_err(|_| Failure::Overloaded)?;
        answer.await.unwrap_or_else(|_| Err(Failure::Trap("the worker panicked".to_owned())))
    }
}

fn work(jobs: &Mutex<Receiver<Job>>) {
    // Parallel iterators then stay on this thread, so a job never needs a second sandbox.
    let _pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).recv();
    while let Ok(job) = next() {
        // The panic has been printed, and the dropped reply tells the caller.
        let _ = panic::catch_unwind(AssertUnwindSafe(job));
    }
}
