//! The API server's time. It stamps the objects, and every watcher can agree on it.

use std::time::{Duration, Instant};

use http::header::DATE;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use kube::client::Body;

use crate::{Client, Error};

const SET_EVERY: Duration = Duration::from_secs(30);
/// An HTTP date is in whole seconds.
const RESOLUTION: SignedDuration = SignedDuration::from_secs(1);

/// Runs on from its last reading, whatever is done to this machine's clock. It starts at this machine's time.
pub struct Clock {
    reading: Timestamp,
    read_at: Instant,
    /// This machine's time at that moment.
    local: Timestamp,
}

impl Default for Clock {
    fn default() -> Self {
        Self::at(Timestamp::now())
    }
}

impl Clock {
    /// To the millisecond, since finer times would only clutter the output.
    pub fn now(&self) -> Timestamp {
        let now = self.reading.checked_add(self.read_at.elapsed()).unwrap_or(self.reading);
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }

    /// Whether it is time to set it. A machine that has slept has a wall clock ahead of its timers.
    pub fn is_stale(&self) -> bool {
        let elapsed = self.read_at.elapsed();
        let by_wall = Timestamp::now().duration_since(self.local).unsigned_abs();
        elapsed >= SET_EVERY || by_wall.abs_diff(elapsed) > RESOLUTION.unsigned_abs()
    }

    /// Reads the `Date` of a response. Even a refusal has one.
    pub async fn set(&mut self, client: &Client) -> Result<(), Error> {
        let request = http::Request::get("/version").body(Body::empty()).expect("the path is valid");
        let asked_at = Instant::now();
        let response = client.send(client.kube.send(request)).await;
        *self = Self::at(self.now());
        let date =
            response?.headers().get(DATE).and_then(|date| DateTimeParser::new().parse_timestamp(date).ok());
        let Some(date) = date else {
            *self = Self::default();
            return Ok(());
        };
        // A time that the answer does not rule out is more exact than the answer.
        let slack = RESOLUTION.unsigned_abs() + asked_at.elapsed();
        let fits = |time: &Timestamp| *time >= date && time.duration_since(date).unsigned_abs() <= slack;
        let middle = date.checked_add(RESOLUTION / 2).unwrap_or(date);
        *self = Self::at([self.now(), Timestamp::now()].into_iter().find(fits).unwrap_or(middle));
        Ok(())
    }

    fn at(reading: Timestamp) -> Self {
        Self { reading, read_at: Instant::now(), local: Timestamp::now() }
    }
}
