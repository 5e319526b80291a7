//! Bounds the open connections. When there is no room, one that has long been idle gives way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// It leaves room under the usual limit of 1024 open files.
const MOST_CONNECTIONS: u32 = 900;

/// A connection that was asked to leave may be in a slow request. Then the next is asked.
const PATIENCE: Duration = Duration::from_millis(2);

pub struct Room {
    seats: Arc<Semaphore>,
    crowded: Notify,
    /// Has no permits, so only closing it ends a wait.
    door: Semaphore,
}

impl Room {
    pub fn new() -> Self {
        let seats = Arc::new(Semaphore::new(MOST_CONNECTIONS as usize));
        Self { seats, crowded: Notify::new(), door: Semaphore::new(0) }
    }

    pub async fn seat(&self) -> OwnedSemaphorePermit {
        loop {
            if self.seats.available_permits() == 0 {
                self.crowded.notify_one();
            }
            if let Ok(Ok(seat)) = timeout(PATIENCE, self.seats.clone().acquire_owned()).await {
                return seat;
            }
        }
    }

    /// Connections are asked in turn. One that was active since its last turn passes the question on.
    pub async fn asked_to_leave(&self, is_active: &AtomicBool) {
        loop {
            tokio::select! {
                _ = self.door.acquire() => return,
                () = self.crowded.notified() => {}
            }
            if !is_active.swap(false, Ordering::Relaxed) {
                return;
            }
            self.crowded.notify_one();
        }
    }

    /// Asks every connection to leave, and waits until all have.
    pub async fn clear(&self) {
        self.door.close();
        let _ = self.seats.acquire_many(MOST_CONNECTIONS).await;
    }
}
